/** Draws a field from its description. No label, rule or limit is repeated here. */

import type { FieldDescription, Issue } from "@trax-sm/runtime";
import { useId } from "react";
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

function Union(props: Props) {
  const { field, value } = props;
  const name = field.tag as string;
  const opened = field.choices.find((choice) => choice.value === value?.[name])?.fields ?? [];
  const atTag = (issue: Issue) =>
    issue.path.length === props.path.length ? { ...issue, path: [...issue.path, name] } : issue;
  const fields = [{ ...field, name, kind: "choice" as const }, ...opened];
  return <Fields {...props} issues={props.issues.map(atTag)} fields={fields} />;
}

/** Each row has an id, so Remove takes the row that was pressed even if the rows have moved. */
function List(props: Props) {
  const { field, path, value, onChange } = props;
  const rows: Boxes[] = (value ?? []).map((row: Boxes, at: number) => ({ id: `${at}`, ...row }));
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
            // The next row moves up under the pointer, in time for a double click's second.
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

/** Money is in a text box too, since the mouse wheel changes a number box. */
function Box(props: Props) {
  const { field, value, onChange } = props;
  const id = useId();
  const control = { id, "aria-invalid": !!issueAt(props), "aria-describedby": `${id}-notes` };
  const text = {
    value: value ?? "",
    onChange: ({ target }: { target: { value: string } }) => onChange(target.value),
  };
  return (
    <div className={`field ${field.kind === "boolean" ? "checkbox" : ""}`}>
      <label htmlFor={id}>
        {field.label}
        {field.kind === "money" && ", in dollars"}
      </label>
      {field.kind === "choice" ? (
        <select {...control} {...text}>
          <option value="">Choose…</option>
          {field.choices.map((choice) => (
            <option key={choice.value} value={choice.value}>
              {choice.label}
            </option>
          ))}
        </select>
      ) : field.kind === "boolean" ? (
        <input
          {...control}
          type="checkbox"
          checked={!!value}
          onChange={({ target }) => onChange(target.checked)}
        />
      ) : (
        <input
          {...control}
          {...text}
          autoComplete={field.autocomplete ?? "off"}
          inputMode={(field.inputmode ?? "text") as "text"}
        />
      )}
      <Notes {...props} id={`${id}-notes`} />
    </div>
  );
}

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
        </p>
      ))}
    </div>
  );
}

function issueAt({ issues, path }: Props): Issue | undefined {
  return issues.find((issue) => issue.path?.join() === path.join());
}

function inWords(value: Boxes): string {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  if (!value || typeof value !== "object") return value ?? "";
  const { id: _, ...boxes } = value;
  return Object.values(boxes).map(inWords).join(" ");
}
