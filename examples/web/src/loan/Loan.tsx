import { useMachine } from "@trax-sm/runtime/react";
import { drafts } from "../api";
import { money, reference } from "../format";
import { Wizard } from "../Wizard";
import { Form, type FormTrigger } from "./Form";
import { type LoanFlow, loan } from "./machine";
import { QUESTIONS } from "./questions";
import { Dependants, Summary } from "./Summary";

// A sent application cannot be discarded, so each further one is a draft of its own.
const NUMBER = Number(new URLSearchParams(location.search).get("application")) || 1;
const ID = NUMBER === 1 ? "application" : `application-${NUMBER}`;

const TITLES = {
  ApplicantStep: "Tell us about yourself",
  AddressStep: "Where do you live?",
  SpouseStep: "Tell us about your spouse",
  DependantsStep: "Does anyone depend on you?",
  EmploymentStep: "What do you do?",
  AmountStep: "How much would you like?",
  Summary: "Check your answers",
  Submitted: "Application sent",
};

export function Loan() {
  const flow = useMachine(loan, { ...drafts, id: ID });
  const steps = {
    ApplicantStep: "About you",
    AddressStep: "Address",
    ...(flow.context.applicant?.married && { SpouseStep: "Spouse" }),
    DependantsStep: "Dependants",
    EmploymentStep: "Work",
    AmountStep: "Amount",
    Summary: "Summary",
  };
  return (
    <Wizard flow={flow} name="Apply for a loan" steps={steps} title={TITLES[flow.state]}>
      <Step flow={flow} />
    </Wizard>
  );
}

function Step({ flow }: { flow: LoanFlow }) {
  switch (flow.state) {
    case "ApplicantStep":
      return <Ask flow={flow} trigger="EnterApplicant" />;
    case "AddressStep":
      return <Ask flow={flow} trigger="EnterAddress" />;
    case "SpouseStep":
      return <Ask flow={flow} trigger="EnterSpouse" />;
    case "DependantsStep":
      return (
        <>
          <Dependants flow={flow} />
          <Actions flow={flow} label="Continue" onClick={() => flow.send("Next")} />
        </>
      );
    case "EmploymentStep":
      return <Ask flow={flow} trigger="EnterEmployment" />;
    case "AmountStep":
      return <Ask flow={flow} trigger="EnterAmount" />;
    case "Summary":
      return (
        <>
          <Summary flow={flow} />
          <Actions flow={flow} label="Send application" onClick={() => flow.send("Submit")} />
        </>
      );
    case "Submitted":
      return (
        <>
          <p className="success">
            We have your application for {money(flow.context.amount_cents)}. Its reference is{" "}
            <strong>{reference(flow.context.reference)}</strong>.
          </p>
          <button type="button" onClick={startAnother}>
            Start another
          </button>
        </>
      );
  }
}

function startAnother() {
  location.search = `?application=${NUMBER + 1}`;
}

function Ask({ flow, trigger }: { flow: LoanFlow; trigger: FormTrigger }) {
  const Questions = QUESTIONS[trigger];
  return (
    <Form flow={flow} trigger={trigger}>
      <Questions flow={flow} />
      <Actions flow={flow} label="Continue" />
    </Form>
  );
}

function Actions(props: { flow: LoanFlow; label: string; onClick?: () => void }) {
  const { flow, label, onClick } = props;
  return (
    <div className="actions">
      {flow.can("Back") && (
        <button type="button" onClick={() => flow.send("Back")}>
          Back
        </button>
      )}
      <small>Save or cancel your change to go on.</small>
      <button type="submit" className="primary" onClick={onClick}>
        {label}
      </button>
    </div>
  );
}
