"""A course page with a live stage: `streamlit run examples/course_page.py`."""

import numpy as np
import streamlit as st

import landscape as ls

st.set_page_config("How fast may gradient descent go?", layout="wide")
st.title("How fast may gradient descent go?")
st.write("On a bowl, each step multiplies the distance along an eigenvector by the same factor:")
st.latex(r"\theta_{t+1} = (1 - \eta\lambda)\,\theta_t")
st.write("It shrinks only while η < 2/λ. Drag the rate past that limit, or drag the start.")

bowl = ls.scene("zigzag").edited({"runs": [{"rule": "gd", "lr": 0.035}], "steps": 80})
scene = ls.stage(bowl, controls=["runs.0.lr"], key="bowl")

[run] = scene.runs()
steepest = np.linalg.eigvalsh(run.surface.hessian(run.path[0]))[-1]
st.subheader("The steep coordinate, step by step")
st.write(f"At η = {run.optimizer.lr:.3g} the factor is {1 - run.optimizer.lr * steepest:.3g}.")
st.line_chart({"y": run.path[:, 1]}, x_label="step", y_label="y", height=220)
