/** Turns the browser's pointer and key events into presses, before the app's handlers see them. */

import type { PressEvent } from "./core/events.js";
import type { Control } from "./core/state.js";
import { listenOnWindow } from "./page.js";

const DOUBLE_TAP_MS = 350;
const DOUBLE_TAP_PIXELS = 30;
const BUTTONS = "button, a, [role=button], [type=submit], [type=button], [type=image]";
const CONTROLS = `${BUTTONS}, input`;
const TEXT_BOXES = `textarea, [contenteditable], input:not(${BUTTONS}, [type=checkbox], [type=radio])`;

export function createPressWatcher(notify: (event: PressEvent) => void) {
  const controlIds = new WeakMap<EventTarget, number>();
  let controlCount = 0;
  let releaseTimer: ReturnType<typeof setTimeout> | undefined;
  let lastEvent: Event | undefined;
  let lastTap: PointerEvent | undefined;
  let lastClicked: { element: Element; label: string | null } | undefined;
  /** Whether a pointer or a key has begun a press that has not had its click yet. */
  let isClickDue = false;

  function controlOf(event: Event): Control {
    const element = closest(event, CONTROLS) ?? event.target ?? globalThis;
    const id = controlIds.get(element) ?? ++controlCount;
    controlIds.set(element, id);
    const submits = (event as KeyboardEvent).key === "Enter" && !!closest(event, "input");
    const isBackground = element === document.body && event.type !== "keydown";
    return { id, isButton: submits || !!closest(event, BUTTONS), isBackground };
  }

  function begin(event: Event, isRepeat: boolean): void {
    clearTimeout(releaseTimer);
    lastEvent = event;
    notify({ type: "pressed", control: controlOf(event) });
    if (isRepeat) notify({ type: "repeated" });
  }

  /** Even a delay of zero needs a timer, since the app's handlers have yet to run. */
  function releaseAfter(event: Event, milliseconds: number): void {
    clearTimeout(releaseTimer);
    lastEvent = event;
    releaseTimer = setTimeout(() => notify({ type: "released" }), milliseconds);
  }

  /** The label is compared too, since React may turn one button into another. */
  function noteTarget(click: MouseEvent): void {
    const element = closest(click, CONTROLS);
    if (!element) return;
    const label = element.textContent || element.getAttribute("value");
    const isSame = element === lastClicked?.element && label === lastClicked.label;
    if (!isSame) notify({ type: "retargeted" });
    lastClicked = { element, label };
  }

  function remember(event: Event): void {
    lastEvent = event;
  }

  const listeners = {
    pointerdown(event: PointerEvent) {
      const isTap = event.pointerType !== "mouse";
      isClickDue = true;
      begin(event, isTap && isSecondTap(lastTap, event));
      lastTap = isTap ? event : undefined;
    },
    // Only mouse events count clicks, and they go by the person's own double-click speed.
    mousedown(event: MouseEvent) {
      remember(event);
      if (event.detail > 1) notify({ type: "repeated" });
    },
    // A tap's click comes a while after the finger has lifted.
    pointerup: (event: PointerEvent) =>
      releaseAfter(event, event.pointerType === "mouse" ? 0 : DOUBLE_TAP_MS),
    pointercancel: (event: PointerEvent) => releaseAfter(event, 0),
    keydown(event: KeyboardEvent) {
      isClickDue = isActivating(event);
      if (isClickDue) begin(event, event.repeat);
    },
    keyup(event: KeyboardEvent) {
      if (isActivating(event)) releaseAfter(event, 0);
    },
    click(event: MouseEvent) {
      if (!isClickDue && !event.isTrusted) return; // A script called `click()`.
      if (!isClickDue) begin(event, false); // A screen reader's click has no pointer and no key.
      if (event.detail > 1) notify({ type: "repeated" });
      noteTarget(event);
      isClickDue = false;
      releaseAfter(event, 0);
    },
    // A press leads to these too, and an app may take its step from any of them.
    mouseup: remember,
    touchend: remember,
    input: remember,
    change: remember,
    submit: remember,
  };

  return {
    /** Returns a function that stops watching. */
    watch: () => listenOnWindow(listeners, { capture: true }),
    /** Whether the browser is running a press's handlers, or the promise jobs that they queued. */
    isInHandler: () => !!lastEvent?.eventPhase,
  };
}

function closest({ target }: Event, selector: string): Element | null {
  return target instanceof Element ? target.closest(selector) : null;
}

function isActivating(event: KeyboardEvent): boolean {
  return event.key === "Enter" || (event.key === " " && !closest(event, TEXT_BOXES));
}

/** Safari counts no taps, so a double tap is known by its time and place. */
function isSecondTap(first: PointerEvent | undefined, second: PointerEvent): boolean {
  if (!first || second.timeStamp - first.timeStamp > DOUBLE_TAP_MS) return false;
  const distance = Math.hypot(second.clientX - first.clientX, second.clientY - first.clientY);
  return distance < DOUBLE_TAP_PIXELS;
}
