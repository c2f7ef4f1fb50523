/** The error for a machine that is built without a feature that its IR uses. */

/** Gives back a part of a feature, or throws if the machine lacks it. `use` names what needs it. */
export function needed<Part>(part: Part | undefined, use: string): Part {
  if (part !== undefined) return part;
  throw new Error(
    `This build of the engine has no ${use}. Update the runtime, and run trax-sm export again.`,
  );
}
