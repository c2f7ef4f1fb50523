/** The types of the replies that examples/lending/routes.py gives. */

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

export interface Loan {
  id: string;
  due: string;
  owed_cents: number;
  reminders: number;
  letters: number;
}
