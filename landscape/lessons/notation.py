"""What each symbol of the lessons stands for."""

from landscape.text.messages import tr

NOTATION = {
    "θ, w": tr("The parameters"),
    "L, g, H": tr("The loss, its gradient and its Hessian"),
    "η": tr("The learning rate"),
    "λ": tr("An eigenvalue of H. Some courses write λ for momentum's factor; here that is β."),
    "β": tr(
        "In an optimizer, the share of the past that an average keeps. In a norm layer, the "
        "learned shift."
    ),
    "σ": tr(
        "In an optimizer, the typical size of a coordinate's gradients. In a norm layer, the "
        "standard deviation. Only σ(·) is the sigmoid."
    ),
    "μ, γ": tr(
        "A norm layer's mean, and its learned scale. In a schedule, γ is the factor of decay."
    ),
    "m, v": tr(
        "The momentum, and Adam's average of g². Beside H, u and v are steps or directions."
    ),
    "α": tr("The share of σ² that RMSProp keeps. In rescaling a net, the factor."),
    "t, T": tr("The updates made so far, and the length of a warm-up"),
    "z": tr("A unit's value before its activation"),
    "κ": tr("The condition number, λ max / λ min"),
    "N, B": tr("The rows in the data, and in one batch"),
    "ε": tr("A tiny number that keeps a division finite"),
}
