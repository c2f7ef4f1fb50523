// Schedules that are too rare for a short run to draw. Each is played before the drawn ones.

import type { Move } from "./schedule.js";

const RARE = [
  // A waiting page hides a colleague's answer.
  "script 0 20, deliver 0 0, script 2 28, click 2 48, deliver 0 49, doubleClick 2 24",
  // A side is chosen while an older save is still to be repeated.
  "type 0 9, type 1 29, type 0 35, timer 1 50, deliver 0 0, reload 0 24, deliver 0 47, choose 0 10",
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
];

export const rareSchedules = RARE.map((schedule) =>
  schedule.split(/,\s+/).map((move) => {
    const [name, person, pick] = move.split(" ");
    return [name, Number(person), Number(pick)] as Move;
  }),
);
