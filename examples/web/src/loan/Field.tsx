/** Draws a field from its description. No label, rule or limit is repeated here. */

import type { FieldDescription, Issue } from "@trax-sm/runtime";
import { useId } from "react";
import { inWords } from "../format";
import type { LoanFlow } from "./machine";

// biome-ignore lint/suspicious/noExplicitAny: a form holds whatever has been typed
export type Boxes = any;

interface Props {
  field: FieldDescription;
  path: (string | number)[];
  value: Boxes;
  onChange: (value: Boxes) => void;
  issues: Issue[];
  clashes: LoanFlow["clashes"];
  choose: LoanFlow["choose"];
}

export function Field(props: Props) {
  const { field } = props;
  if (field.kind === "group") return <Fields {...props} fields={field.fields} />;
  if (field.kind === "union") return <Union {...props} />;
  if (field.kind === "list") return <List {...props} />;
  return field.kind === "date" ? <DateBoxes {...props} /> : <Box {...props} />;
}

function Fields({ fields, ...props }: Props & { fields: Props["field"][] }) {
  const { path, value, onChange } = props;
  return fields.map((field) => (
    <Field
      {...props}
      key={field.name}
      field={field}
      path={[...path, field.name]}
      value={value?.[field.name]}
      onChange={(edited) => onChange({ ...value, [field.name]: edited })}
    />
  ));
}

/** A choice of branch, followed by the fields of the branch that is chosen. */
function Union(props: Props) {
  const { field, value } = props;
  const name = field.tag as string;
  const branchFields = field.choices.find((choice) => choice.value === value?.[name])?.fields ?? [];
  // An issue about the union as a whole is shown at its choice of branch.
  const atTag = (issue: Issue) =>
    issue.path.length === props.path.length ? { ...issue, path: [...issue.path, name] } : issue;
  const fields = [{ ...field, name, kind: "choice" as const }, ...branchFields];
  return <Fields {...props} issues={props.issues.map(atTag)} fields={fields} />;
}

/** Each row has an id, so Remove takes the row that was pressed even if the rows have moved. */
function List(props: Props) {
  const { field, path, value, onChange } = props;
  const rows = withIds(value ?? []);
  const id = useId();
  return (
    <>
      {rows.map((row, at) => (
        <fieldset key={row.id} className="field row">
          <legend>{`${field.label} ${at + 1}`}</legend>
          <Field
            {...props}
            field={field.item as Props["field"]}
            path={[...path, at]}
            value={row}
            onChange={(edited) => onChange(rows.map((each) => (each === row ? edited : each)))}
            clashes={[]}
          />
          <button
            type="button"
            className="link"
            // The next row moves up under the pointer, so a second click would remove that too.
            onClick={({ detail }) => detail < 2 && onChange(rows.filter(({ id }) => id !== row.id))}
          >
            Remove {field.label.toLowerCase()} {at + 1}
          </button>
        </fieldset>
      ))}
      <Notes {...props} id={id} />
      <button type="button" onClick={() => onChange([...rows, { id: `${Math.random()}` }])}>
        Add a {field.label.toLowerCase()}
      </button>
    </>
  );
}

/** A stored answer's rows have no ids, and keeping both sides of a clash can repeat one. */
function withIds(rows: Boxes[]): Boxes[] {
  const used = new Set<string>();
  return rows.map((row, at) => {
    let id = row.id ?? `${at}`;
    while (used.has(id)) id += "+";
    used.add(id);
    return { ...row, id };
  });
}

/** Three boxes, since a browser's own date box reports 31 February as if it were empty. */
function DateBoxes(props: Props) {
  const { field, value, onChange } = props;
  const id = useId();
  const [year, month, day] = typeof value === "string" ? value.split("-") : [];
  const parts = typeof value === "string" ? { day, month, year } : value;
  return (
    <fieldset className="field" aria-describedby={id}>
      <legend>{field.label}</legend>
      <div className="date">
        {field.fields.map(({ name, label }) => (
          <label key={name}>
            <small>{label}</small>
            <input
              inputMode="numeric"
              aria-invalid={!!issueAt(props)}
              value={parts?.[name] ?? ""}
              onChange={({ target }) => onChange({ ...parts, [name]: target.value })}
            />
          </label>
        ))}
      </div>
      <Notes {...props} id={id} />
    </fieldset>
  );
}

/** A field with a single control, between its label and its notes. */
function Box(props: Props) {
  const { field } = props;
  const id = useId();
  return (
    <div className={field.kind === "boolean" ? "field checkbox" : "field"}>
      <label htmlFor={id}>
        {field.label}
        {field.kind === "money" && ", in dollars"}
      </label>
      <Control {...props} id={id} />
      <Notes {...props} id={`${id}-notes`} />
    </div>
  );
}

function Control({ id, ...props }: Props & { id: string }) {
  const { field, value, onChange } = props;
  const common = { id, "aria-invalid": !!issueAt(props), "aria-describedby": `${id}-notes` };
  if (field.kind === "boolean") {
    return (
      <input
        {...common}
        type="checkbox"
        checked={!!value}
        onChange={({ target }) => onChange(target.checked)}
      />
    );
  }
  if (field.kind === "choice") {
    return (
      <select {...common} value={value ?? ""} onChange={({ target }) => onChange(target.value)}>
        <option value="">Choose…</option>
        {field.choices.map((choice) => (
          <option key={choice.value} value={choice.value}>
            {choice.label}
          </option>
        ))}
      </select>
    );
  }
  // Numbers and money get a text box too, since the mouse wheel changes a number box.
  return (
    <input
      {...common}
      value={value ?? ""}
      onChange={({ target }) => onChange(target.value)}
      autoComplete={field.autocomplete ?? "off"}
      inputMode={(field.inputmode ?? "text") as "text"}
    />
  );
}

/** A field's issue and hint, and a choice for each clash with what was typed elsewhere. */
function Notes({ id, ...props }: Props & { id: string }) {
  const { field, path, clashes, choose } = props;
  const issue = issueAt(props);
  const here = clashes.filter((clash) => path.every((key, at) => clash.path[at] === key));
  return (
    <div id={id}>
      {issue && <p className="issue">{issue.message}</p>}
      {field.hint && <small>{field.hint}</small>}
      {here.map((clash) => (
        <p key={clash.path.join()} className="clash">
          Somewhere else, this became “{inWords(clash.theirs)}”.{" "}
          <button type="button" className="link" onClick={() => choose(clash, "theirs")}>
            Use that
          </button>
          <button type="button" className="link" onClick={() => choose(clash, "mine")}>
            Keep mine
          </button>
          {Array.isArray(clash.mine) && Array.isArray(clash.theirs) && (
            <button type="button" className="link" onClick={() => choose(clash, "both")}>
              Keep both
            </button>
          )}
        </p>
      ))}
    </div>
  );
}

function issueAt({ issues, path }: Props): Issue | undefined {
  return issues.find((issue) => issue.path?.join() === path.join());
}
