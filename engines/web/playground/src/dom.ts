/** Finds and creates elements. Text is only ever set as text. */

const TOAST_MILLISECONDS = 6000;
let toastTimer: ReturnType<typeof setTimeout> | undefined;

/** Returns the element `id` of `index.html`. */
export function getElement<Type extends HTMLElement = HTMLElement>(id: string): Type {
  return document.getElementById(id) as Type;
}

export function createElement<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]> = {},
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
}

export function showToast(text: string): void {
  const toast = getElement('toast');
  toast.textContent = text;
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => toast.replaceChildren(), TOAST_MILLISECONDS);
}

export function getMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  showToast(getMessage(error));
}

/** Converts a file stem such as `ground_slam` to `Ground slam`. */
export function formatTitle(name: string): string {
  return name.charAt(0).toUpperCase() + name.slice(1).replaceAll('_', ' ');
}
