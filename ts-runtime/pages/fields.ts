/** Finds the element that draws a field, by the name in its `data-field` attribute. */

/** The innermost field that a path leads into. The path need not name a union's chosen branch. */
export function fieldAt(form: HTMLFormElement, path: readonly (string | number)[]) {
  const wanted = `${path.join(".")}.`;
  const leadsInto = (field: HTMLElement) => {
    const name = `${field.dataset.field}.`;
    const isOpen = field.getClientRects().length > 0;
    return wanted.startsWith(name) || (isOpen && wanted.startsWith(name.replace(/@[^.]*\./g, "")));
  };
  return [...form.querySelectorAll<HTMLElement>("[data-field]")].filter(leadsInto).at(-1);
}

/** The note that a field's own errors go in. */
export function errorOf(field: Element): Element | null {
  return field.querySelector(":scope > .error");
}

export function inputsOf(field: Element): HTMLInputElement[] {
  return [
    ...field.querySelectorAll<HTMLInputElement>("input:not([type=hidden]), textarea, select"),
  ];
}

/** The labels of the rows that a field is in, outermost first. */
export function rowsAround(field: HTMLElement): string[] {
  const row = field.parentElement?.closest<HTMLElement>(".row > [data-field]");
  return row ? [...rowsAround(row), row.dataset.label ?? ""] : [];
}
