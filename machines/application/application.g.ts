// Written by `trax-sm export`. Do not edit: the next export replaces this file.

import type { Machine, NoInput, Progress as MachineProgress, Snapshot } from "@trax-sm/runtime";
import { dates, emails, inputRules, journeys, machineWithFeatures, money, patterns, wording, zones } from "@trax-sm/runtime/features";

export type Applicant = {
  name: string;
  email: string;
  born: string;
  married: boolean;
};

export type Address = { street: string; city: string; postcode: string };

export type Relative = { name: string; born: string };

export type Dependants = { people: Relative[] };

export type Employed = {
  income_cents: number;
  status: "employed";
  employer: string;
};

export type NotEmployed = {
  income_cents: number;
  status: "self-employed" | "retired" | "student";
};

export type Work = { job: Employed | NotEmployed };

export type Amount = { cents: number };

export type DependantsInput = { people?: Relative[] };

export type ApplicationState = "Applying" | "Submitted";

export type ApplicationTrigger = "applicant" | "address" | "spouse" | "dependants" | "work" | "amount" | "Submit";

/** Each state's context, each trigger's input, and each effect's request. */
export type ApplicationSpec = {
  id: "application";
  states: {
    Applying: {
      applicant: Applicant | null;
      address: Address | null;
      spouse: Relative | null;
      dependants: Dependants | null;
      work: Work | null;
      amount: Amount | null;
    };
    Submitted: {
      applicant: Applicant;
      address: Address;
      spouse: Relative | null;
      dependants: Dependants;
      work: Work;
      amount: Amount;
    };
  };
  triggers: {
    applicant: Applicant;
    address: Address;
    spouse: Relative;
    dependants: DependantsInput;
    work: Work;
    amount: Amount;
    Submit: NoInput;
  };
  effects: Record<never, never>;
  pages: "applicant" | "address" | "spouse" | "dependants" | "work" | "amount";
  sections: "household" | "money";
};

export type ApplicationContext<S extends ApplicationState> = ApplicationSpec["states"][S];

export type ApplicationInput<T extends ApplicationTrigger> = ApplicationSpec["triggers"][T];

/** Checking `state` narrows `context`. */
export type ApplicationSnapshot = Snapshot<ApplicationSpec>;

export type ApplicationMachine = Machine<ApplicationSpec>;

export type ApplicationPage = ApplicationSpec["pages"];

/** What a page takes. */
export type ApplicationAnswer<P extends ApplicationPage> = ApplicationSpec["triggers"][P];

export type ApplicationProgress = MachineProgress<ApplicationSpec>;

/** Builds the machine. It holds no running state, so one is enough for a whole app. */
export function createApplicationMachine(): ApplicationMachine {
  return machineWithFeatures<ApplicationSpec>(ir, [dates, emails, inputRules, journeys, money, patterns, wording, zones]);
}

// As text, because an object literal would give a key named __proto__ another meaning.
const ir =
  '{"$defs":{"Address":{"additionalProperties":false,"properties":{"city":{"input":{"trim":true},"maxLength":100,"minLength":1,"type":"string"},"postcode":{"pattern":"^\\\\d{5}(-\\\\d{4})?$","type":"string"},"street":{"input":{"trim":true},"maxLength":100,"minLength":1,"type":"string"}},"required":["street","city","postcode"],"type":"object"},"Amount":{"additionalProperties":false,"properties":{"cents":{"exclusiveMinimum":0,"money":{"currency":"USD","digits":2},"type":"integer"}},"required":["cents"],"type":"object"},"Applicant":{"additionalProperties":false,"properties":{"born":{"format":"date","type":"string"},"email":{"format":"email","input":{"normalize":true},"type":"string"},"married":{"type":"boolean"},"name":{"input":{"trim":true},"maxLength":100,"minLength":1,"type":"string"}},"required":["name","email","born","married"],"type":"object"},"Dependants":{"additionalProperties":false,"properties":{"people":{"default":[],"items":{"$ref":"#/$defs/Relative"},"maxItems":10,"type":"array"}},"required":["people"],"type":"object"},"Employed":{"additionalProperties":false,"properties":{"employer":{"input":{"trim":true},"maxLength":100,"minLength":1,"type":"string"},"income_cents":{"maximum":10000000000,"minimum":0,"money":{"currency":"USD","digits":2},"type":"integer"},"status":{"const":"employed","type":"string"}},"required":["income_cents","status","employer"],"type":"object"},"NotEmployed":{"additionalProperties":false,"properties":{"income_cents":{"maximum":10000000000,"minimum":0,"money":{"currency":"USD","digits":2},"type":"integer"},"status":{"enum":["self-employed","retired","student"],"type":"string"}},"required":["income_cents","status"],"type":"object"},"Relative":{"additionalProperties":false,"properties":{"born":{"format":"date","input":{"past":"Europe/London"},"type":"string"},"name":{"input":{"trim":true},"maxLength":100,"minLength":1,"type":"string"}},"required":["name","born"],"type":"object"},"Work":{"additionalProperties":false,"properties":{"job":{"anyOf":[{"$ref":"#/$defs/Employed"},{"$ref":"#/$defs/NotEmployed"}],"discriminator":"status"}},"required":["job"],"type":"object"}},"autosave":false,"committed":["Submitted"],"edges":[{"context":["object",{"address":["get",["var","context"],"address"],"amount":["get",["var","context"],"amount"],"applicant":["get",["var","context"],"applicant"],"dependants":["get",["var","context"],"dependants"],"spouse":["get",["var","context"],"spouse"],"work":["get",["var","context"],"work"]}],"from":"Applying","guards":[],"to":"Submitted","trigger":"Submit","whenComplete":true}],"id":"application","initial":{"context":{"address":null,"amount":null,"applicant":null,"dependants":null,"spouse":null,"work":null},"state":"Applying"},"irFormat":2,"journeys":{"Applying":[{"name":"household","pages":[{"checks":[{"at":["born"],"message":"You must be 18 or older.","test":["ge",["yearsBetween",["get",["var","input"],"born"],["dateIn",["var","now"],"Europe/London"]],18]}],"name":"applicant","title":"About you"},{"name":"address","title":"Your address"},{"name":"spouse","title":"Your spouse","when":["and",["ne",["get",["var","context"],"applicant"],null],["get",["get",["var","context"],"applicant"],"married"]]},{"name":"dependants","title":"Your dependants"}],"title":"Your household"},{"name":"money","pages":[{"name":"work","title":"Your work"},{"checks":[{"at":["cents"],"message":"You can borrow at most 4 times your income.","test":["or",["eq",["get",["var","context"],"work"],null],["le",["get",["var","input"],"cents"],["mul",4,["get",["get",["get",["var","context"],"work"],"job"],"income_cents"]]]]}],"name":"amount","title":"Your loan"}],"title":"Money"}]},"migrations":[],"schemaHash":"0cab20556f4dad8b31794a87edd17158059afeda87d89c4ff76e224a709cbd03","states":{"Applying":{"additionalProperties":false,"properties":{"address":{"anyOf":[{"$ref":"#/$defs/Address"},{"type":"null"}],"default":null},"amount":{"anyOf":[{"$ref":"#/$defs/Amount"},{"type":"null"}],"default":null},"applicant":{"anyOf":[{"$ref":"#/$defs/Applicant"},{"type":"null"}],"default":null},"dependants":{"anyOf":[{"$ref":"#/$defs/Dependants"},{"type":"null"}],"default":null},"spouse":{"anyOf":[{"$ref":"#/$defs/Relative"},{"type":"null"}],"default":null},"work":{"anyOf":[{"$ref":"#/$defs/Work"},{"type":"null"}],"default":null}},"required":["applicant","address","spouse","dependants","work","amount"],"type":"object"},"Submitted":{"additionalProperties":false,"properties":{"address":{"$ref":"#/$defs/Address"},"amount":{"$ref":"#/$defs/Amount"},"applicant":{"$ref":"#/$defs/Applicant"},"dependants":{"$ref":"#/$defs/Dependants"},"spouse":{"anyOf":[{"$ref":"#/$defs/Relative"},{"type":"null"}]},"work":{"$ref":"#/$defs/Work"}},"required":["applicant","address","spouse","dependants","work","amount"],"type":"object"}},"submissions":{"Submitted":{"pages":["applicant","address","spouse","dependants","work","amount"]}},"triggers":{"Submit":{"additionalProperties":false,"type":"object"}},"version":1,"wording":{"forms":{"address":{"fields":{"city":{"autocomplete":"address-level2","title":"City"},"postcode":{"autocomplete":"postal-code","messages":{"pattern":"Enter a ZIP code, like 12345."},"title":"ZIP code"},"street":{"autocomplete":"address-line1","title":"Street"}}},"amount":{"fields":{"cents":{"hint":"Up to four times your income.","title":"Amount"}}},"applicant":{"fields":{"born":{"title":"Date of birth"},"email":{"title":"Email"},"married":{"title":"I am married"},"name":{"autocomplete":"name","messages":{"minLength":"Enter a name.","required":"Enter a name."},"title":"Full name"}}},"dependants":{"fields":{"people":{"item":{"fields":{"born":{"title":"Their date of birth"},"name":{"messages":{"minLength":"Enter a name.","required":"Enter a name."},"title":"Their full name"}}},"title":"Dependant"}}},"spouse":{"fields":{"born":{"title":"Their date of birth"},"name":{"messages":{"minLength":"Enter a name.","required":"Enter a name."},"title":"Their full name"}}},"work":{"fields":{"job":{"branches":{"employed":{"fields":{"employer":{"autocomplete":"organization","title":"Employer"},"income_cents":{"title":"Yearly income"}}},"retired":{"fields":{"income_cents":{"title":"Yearly income"}}},"self-employed":{"fields":{"income_cents":{"title":"Yearly income"}}},"student":{"fields":{"income_cents":{"title":"Yearly income"}}}},"labels":{"employed":"Employed","retired":"Retired","self-employed":"Self-employed","student":"Student"},"title":"Occupation"}}}}},"zone":"Europe/London"}';
