// Schedules that are too rare for a short run to draw. Each is played before the drawn ones.

import type { Move } from "./schedule.js";

const RARE = [
  // A waiting page hides a colleague's answer.
  "script 0 20, deliver 0 0, script 2 28, click 2 48, deliver 0 49, doubleClick 2 24",
  // A side is chosen while an older save is still to be repeated.
  "type 0 9, type 1 29, type 0 35, timer 1 50, deliver 0 0, reload 0 24, deliver 0 47, choose 0 10",
  // Two tabs' refused inputs become one form, after a reset has cleared the stored one.
  `type 1 47, review 2 4, script 2 16, script 1 58, deliver 0 0, script 2 30, deliver 0 0,
   script 1 55, script 0 34`,
  // A page is answered from boxes that did not take in a colleague's typing.
  "type 1 0, type 2 3, hide 2 0, deliverAllOfTab 2 0, focus 1 0, deliverAllOfTab 1 0, script 1 0",
  // A closed tab's step is taken over in the middle of a press.
  "script 1 30, deliver 0 0, hold 0 5, click 1 4, reload 1 27, deliver 0 0, click 0 48",
  // A step is taken on top of a run that is only partly shown.
  "script 2 41, loseReply 0 0, script 2 18, script 2 52, reload 2 0, deliver 0 7, click 2 38",
  // A refused page's input comes back beside typing that another tab left.
  `script 0 41, type 1 51, type 0 21, remount 0 39, duplicate 0 0, deliver 0 0, deliver 0 6,
   script 1 36, reload 2 10, deliver 0 29, deliver 0 41, script 2 23, deliver 0 43`,
  // A page waits behind a step that is going to be refused.
  `type 0 53, timer 0 15, click 1 17, script 0 28, click 0 22, loseRequest 0 0, doubleClick 0 20,
   deliver 0 0, script 0 19, script 0 25, deliver 0 0, click 0 26`,
  // Typing that follows a refused page is cleared by the answer that won, behind another step.
  "script 0 33, click 1 49, script 1 28, editList 1 1",
  // A discard ends while a button is held down.
  `click 0 0, loseReply 0 0, remount 2 43, deliver 0 0, discard 2 8, hold 2 33, review 0 0,
   click 2 10`,
  // A reset is refused after more has been typed in a form that it cleared.
  `click 2 59, deliver 0 0, script 2 4, click 0 4, type 0 21, review 1 34, script 0 59, type 0 42,
   deploy 0 3`,
  // A step is taken on top of a waiting page whose draft has been discarded elsewhere.
  `focus 1 13, discard 2 41, click 1 44, deliver 0 55, deliver 0 41, script 1 18, deliver 0 0,
   script 1 51`,
  // A refused input comes back after its form was cleared, and meets new typing from elsewhere.
  `doubleClick 1 27, click 1 16, type 2 26, script 2 30, review 0 0, script 0 1, script 2 55,
   type 0 47`,
  // A waiting step is erased at sign-out while a button is held down.
  "script 1 44, hold 1 2, loseRequest 0 0, signIn 0 30, click 1 38",
  // A waiting handler's payment is refused while a button is held down, which then commits.
  `click 0 59, script 2 47, script 1 4, script 1 3, reload 0 47, deliver 0 46, deliver 0 34,
   payAfterWaiting 2 59, loseReply 0 6, duplicate 0 0, hold 2 14, deliver 0 21, resumeHandler 2 0,
   click 2 17`,
  // After a reload, a correction waits behind an answer to the same page that has already landed.
  "script 2 41, script 2 9, click 2 32, serveOnly 0 0, reload 2 2, deliver 0 37, script 2 38",
  // An answer that was meant for a discarded draft is corrected on the new one.
  "click 0 49, discard 0 0, hold 0 14, deliverAllOfTab 0 47, click 0 45, click 0 13",
  // A press that began before a commit finds a reset under it, and is repeated.
  `script 2 13, type 2 40, click 0 3, deliver 0 51, deliver 0 0, script 0 23, loseRequest 0 42,
   hold 2 32, deliver 0 57, deliver 0 0, doubleClick 2 22`,
];

export const rareSchedules = RARE.map((schedule) =>
  schedule.split(/,\s+/).map((move) => {
    const [name, person, pick] = move.split(" ");
    return [name, Number(person), Number(pick)] as Move;
  }),
);
