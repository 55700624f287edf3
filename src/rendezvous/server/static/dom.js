/** Make an element. Strings among the children become text, never markup; empty children are left out. */
export function element(tag, { colour, ...properties } = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  if (colour) node.style.setProperty("--colour", colour);
  node.append(...children.flat().filter(Boolean));
  return node;
}
