/** What examples/lending/routes.py says of an application. */

export interface Application {
  id: string;
  applicant: string;
  name: string;
  amount_cents: number;
  /** The submitted snapshot, as text. */
  answers: string | null;
  submitted: string;
  status: "waiting" | "approved" | "refused" | "lapsed";
  reviewer: string | null;
  loan: Loan | null;
}

export type Loan = { id: string; due: string } & Record<
  "owed_cents" | "reminders" | "letters",
  number
>;
