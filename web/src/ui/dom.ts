export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | number | boolean | undefined>;

const isPresent = (child: Child): child is Node | string => child !== false && child != null;

/** Makes an element. Strings become text nodes, never markup, which is what keeps users' names and metadata inert. */
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (value !== undefined && value !== false) element.setAttribute(name, value === true ? '' : String(value));
  }
  fill(element, ...children);
  return element;
}

/** Replaces an element's children, leaving out absent ones. */
export function fill(element: Element, ...children: Child[]): void {
  element.replaceChildren(...children.filter(isPresent));
}

export function button(label: Child, onClick: () => void, attributes: Attributes = {}): HTMLButtonElement {
  const element = h('button', { type: 'button', ...attributes }, label);
  element.addEventListener('click', onClick);
  return element;
}

/** A view's outer element, with its heading and opening sentence. */
export function page(title: string, lede: string, ...children: Child[]): HTMLElement {
  return h('div', { class: 'view' }, h('h1', {}, title), h('p', { class: 'lede' }, lede), ...children);
}

/** A block that may scroll, which the keyboard must therefore be able to reach. */
export function scrollable(label: string, attributes: Attributes, ...children: Child[]): HTMLElement {
  return h('div', { role: 'group', 'aria-label': label, tabindex: 0, ...attributes }, ...children);
}

/** A row of labelled figures. */
export function figures(entries: { label: string; value: string; detail?: string }[]): HTMLElement {
  const items = entries.map(({ label, value, detail }) =>
    h('div', {}, h('dt', {}, label), h('dd', {}, value), detail && h('dd', { class: 'detail' }, detail)),
  );
  return h('dl', { class: 'figures' }, ...items);
}
