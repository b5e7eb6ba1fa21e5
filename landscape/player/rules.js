// Looks up a run's rule: a built-in one by its name, or a typed one by its text.

/** Kept for good, since a result may still name one that its scene has lost. @type {Map<string, OwnRule>} */
const own = new Map();

/** @param {PageState} state */
export function learnRules({ ownRules }) {
  for (const [name, rule] of Object.entries(ownRules)) own.set(name, rule);
}

/** @param {string} name */
export const isTyped = (name) => /[=←⟵＝≔]|<-|\\(leftarrow|gets)/.test(name);

/** @type {(layout: PageLayout, name: string) => RuleData} */
export const ruleOf = ({ rules }, name) => own.get(name)?.[0] ?? rules[name];

/** @type {(common: CommonTapes, name: string) => RuleTapes} */
export const tapesOf = ({ rules }, name) => own.get(name)?.[1] ?? rules[name];
