/** The comings and goings of the page, and the presses on it, where there is a page. */

import type { Value } from "../ir/values.js";

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 30;
const CONTROLS = "button, a, input, [role=button]";

export type PageEvent = "hidden" | "closing" | "returned" | "disconnected";
export type PressEvent = "pressed" | "repeated" | "retargeted" | "released";

export function isHidden(): boolean {
  return !!globalThis.document?.hidden;
}

/** Gives the undo. */
export function watchPage(tell: (event: PageEvent) => void): () => void {
  const onChange = () => tell(isHidden() ? "hidden" : "returned");
  return listen(false, {
    visibilitychange: onChange, // It is the document's, and bubbles.
    focus: onChange,
    pageshow: ({ persisted }: PageTransitionEvent) => persisted && tell("returned"),
    pagehide: () => tell("closing"),
    online: () => tell("returned"),
    offline: () => tell("disconnected"),
  });
}

/** Tells of each press before the app's own handlers see it. Gives the undo. */
export function watchPresses(tell: (event: PressEvent) => void): () => void {
  let releasing: ReturnType<typeof setTimeout> | undefined;
  let lastTap: PointerEvent | undefined;

  function begin(isRepeat: boolean): void {
    clearTimeout(releasing);
    tell("pressed");
    if (isRepeat) tell("repeated");
  }

  /** A timer, since a form library's handler may take several turns of the microtask queue. */
  function releaseAfter(milliseconds: number): void {
    clearTimeout(releasing);
    releasing = setTimeout(() => tell("released"), milliseconds);
  }

  let last: { control?: Element; label?: string | null } = {};
  /** Its label counts too, since React may turn one button into another. */
  function aimAt(target: EventTarget | null): void {
    const control = target instanceof Element ? target.closest(CONTROLS) : null;
    if (!control) return;
    const label = control.textContent || control.getAttribute("value");
    if (control !== last.control || label !== last.label) tell("retargeted");
    last = { control, label };
  }

  let hasBegun = false;
  const isActivating = ({ key }: KeyboardEvent) => key === "Enter" || key === " ";
  return listen(true, {
    pointerdown(event: PointerEvent) {
      const isTap = event.pointerType !== "mouse";
      hasBegun = true;
      begin(isTap && isSecondTap(lastTap, event));
      lastTap = isTap ? event : undefined;
    },
    // Only mouse events carry the count of clicks, by the person's own setting of their speed.
    mousedown: ({ detail }: MouseEvent) => detail > 1 && tell("repeated"),
    // A tap's click comes a while after the finger has lifted.
    pointerup: ({ pointerType }: PointerEvent) =>
      releaseAfter(pointerType === "mouse" ? 0 : DOUBLE_TAP_MS),
    pointercancel: () => releaseAfter(0),
    keydown(event: KeyboardEvent) {
      hasBegun = isActivating(event);
      if (hasBegun) begin(event.repeat);
    },
    keyup: (event: KeyboardEvent) => isActivating(event) && releaseAfter(0),
    click({ detail, isTrusted, target }: MouseEvent) {
      if (!hasBegun && !isTrusted) return; // A script's.
      if (!hasBegun) begin(false); // A screen reader's click has no pointer and no key.
      if (detail > 1) tell("repeated");
      aimAt(target);
      hasBegun = false;
      releaseAfter(0);
    },
  });
}

/** Safari counts no taps, so a double tap is known by its time and place. */
function isSecondTap(first: PointerEvent | undefined, second: PointerEvent): boolean {
  if (!first || second.timeStamp - first.timeStamp > DOUBLE_TAP_MS) return false;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return distance < DOUBLE_TAP_PIXELS;
}

function listen(capture: boolean, handlers: Record<string, (event: Value) => unknown>): () => void {
  const listeners = Object.entries(handlers);
  for (const [type, handle] of listeners) globalThis.addEventListener?.(type, handle, capture);
  return () => {
    for (const [type, handle] of listeners) globalThis.removeEventListener?.(type, handle, capture);
  };
}
