// Written by `trax-sm export`. Do not edit: the next export replaces this file.

import type { Json, Machine, NoInput, Progress as MachineProgress, Snapshot } from "@trax-sm/runtime";
import { dates, journeys, machineWithFeatures, patterns, wording } from "@trax-sm/runtime/features";

export type BeforeYouStart = Record<never, never>;

export type Organiser = { name: string; kind: "person" | "company" | "charity" };

export type Company = { number: string };

export type Charity = { is_registered: boolean };

export type Registration = { number: string };

export type Contact = { phone: string; website: string | null };

export type Event = { title: string; attendance: number };

export type Dates = { first_day: string; last_day: string };

export type Venue = {
  kind: "park" | "street" | "private land";
  address: string;
};

export type Landowner = { name: string; has_agreed: boolean };

export type Closure = { day: string; is_bus_route: boolean };

export type Diversion = { route: string };

export type Activities = { chosen: ("stalls" | "music" | "alcohol")[] };

export type Stall = { trader: string; sells_food: boolean };

export type Stalls = { items: Stall[] };

export type Hygiene = { lowest_rating: number };

export type Music = { ending_hour: number };

export type Noise = { plan: string };

export type Alcohol = { licence: string };

export type Stewards = { count: number };

export type FirstAid = { provider: string };

export type Declaration = { is_true: boolean };

export type ContactInput = { phone: string; website?: string | null };

export type StallInput = { trader: string; sells_food?: boolean };

export type StallsInput = { items: StallInput[] };

export type PermitState = "Applying" | "Submitted";

export type PermitTrigger = "before_you_start" | "organiser" | "company" | "charity" | "registration" | "contact" | "event" | "dates" | "venue" | "landowner" | "closure" | "diversion" | "activities" | "stalls" | "hygiene" | "music" | "noise" | "alcohol" | "stewards" | "first_aid" | "declaration" | "Reopen" | "Submit";

/** Each state's context, each trigger's input, and each effect's request. */
export type PermitSpec = {
  id: "permit";
  states: {
    Applying: {
      before_you_start: BeforeYouStart | null;
      organiser: Organiser | null;
      company: Company | null;
      charity: Charity | null;
      registration: Registration | null;
      contact: Contact | null;
      event: Event | null;
      dates: Dates | null;
      venue: Venue | null;
      landowner: Landowner | null;
      closure: Closure | null;
      diversion: Diversion | null;
      activities: Activities | null;
      stalls: Stalls | null;
      hygiene: Hygiene | null;
      music: Music | null;
      noise: Noise | null;
      alcohol: Alcohol | null;
      stewards: Stewards | null;
      first_aid: FirstAid | null;
      declaration: Declaration | null;
      fee_cents: number;
    };
    Submitted: {
      before_you_start: BeforeYouStart | null;
      organiser: Organiser | null;
      company: Company | null;
      charity: Charity | null;
      registration: Registration | null;
      contact: Contact | null;
      event: Event | null;
      dates: Dates | null;
      venue: Venue | null;
      landowner: Landowner | null;
      closure: Closure | null;
      diversion: Diversion | null;
      activities: Activities | null;
      stalls: Stalls | null;
      hygiene: Hygiene | null;
      music: Music | null;
      noise: Noise | null;
      alcohol: Alcohol | null;
      stewards: Stewards | null;
      first_aid: FirstAid | null;
      declaration: Declaration | null;
      fee_cents: number;
    };
  };
  triggers: {
    before_you_start: Record<string, undefined>;
    organiser: Organiser;
    company: Company;
    charity: Charity;
    registration: Registration;
    contact: ContactInput;
    event: Event;
    dates: Dates;
    venue: Venue;
    landowner: Landowner;
    closure: Closure;
    diversion: Diversion;
    activities: Activities;
    stalls: StallsInput;
    hygiene: Hygiene;
    music: Music;
    noise: Noise;
    alcohol: Alcohol;
    stewards: Stewards;
    first_aid: FirstAid;
    declaration: Declaration;
    Reopen: { [key: string]: Json };
    Submit: NoInput;
  };
  effects: Record<never, never>;
  pages: "before_you_start" | "organiser" | "company" | "charity" | "registration" | "contact" | "event" | "dates" | "venue" | "landowner" | "closure" | "diversion" | "activities" | "stalls" | "hygiene" | "music" | "noise" | "alcohol" | "stewards" | "first_aid" | "declaration";
  sections: "you" | "event" | "street" | "on" | "crowd" | "finish";
};

export type PermitContext<S extends PermitState> = PermitSpec["states"][S];

export type PermitInput<T extends PermitTrigger> = PermitSpec["triggers"][T];

/** Checking `state` narrows `context`. */
export type PermitSnapshot = Snapshot<PermitSpec>;

export type PermitMachine = Machine<PermitSpec>;

export type PermitPage = PermitSpec["pages"];

/** What a page takes. */
export type PermitAnswer<P extends PermitPage> = PermitSpec["triggers"][P];

export type PermitProgress = MachineProgress<PermitSpec>;

/** Builds the machine. It holds no running state, so one is enough for a whole app. */
export function createPermitMachine(): PermitMachine {
  return machineWithFeatures<PermitSpec>(ir, [dates, journeys, patterns, wording]);
}

// As text, because an object literal would give a key named __proto__ another meaning.
const ir =
  '{"$defs":{"Activities":{"additionalProperties":false,"properties":{"chosen":{"items":{"enum":["stalls","music","alcohol"],"type":"string"},"type":"array"}},"required":["chosen"],"type":"object"},"Alcohol":{"additionalProperties":false,"properties":{"licence":{"maxLength":30,"minLength":1,"type":"string"}},"required":["licence"],"type":"object"},"BeforeYouStart":{"additionalProperties":false,"type":"object"},"Charity":{"additionalProperties":false,"properties":{"is_registered":{"type":"boolean"}},"required":["is_registered"],"type":"object"},"Closure":{"additionalProperties":false,"properties":{"day":{"format":"date","type":"string"},"is_bus_route":{"type":"boolean"}},"required":["day","is_bus_route"],"type":"object"},"Company":{"additionalProperties":false,"properties":{"number":{"pattern":"^[A-Z0-9]{8}$","type":"string"}},"required":["number"],"type":"object"},"Contact":{"additionalProperties":false,"properties":{"phone":{"maxLength":20,"minLength":7,"type":"string"},"website":{"anyOf":[{"maxLength":200,"type":"string"},{"type":"null"}],"default":null}},"required":["phone","website"],"type":"object"},"Dates":{"additionalProperties":false,"invariants":[{"at":["last_day"],"message":"The last day cannot come before the first.","reads":["first_day","last_day"],"test":["le",["get",["var","self"],"first_day"],["get",["var","self"],"last_day"]]}],"properties":{"first_day":{"format":"date","type":"string"},"last_day":{"format":"date","type":"string"}},"required":["first_day","last_day"],"type":"object"},"Declaration":{"additionalProperties":false,"properties":{"is_true":{"type":"boolean"}},"required":["is_true"],"type":"object"},"Diversion":{"additionalProperties":false,"properties":{"route":{"maxLength":500,"minLength":1,"type":"string"}},"required":["route"],"type":"object"},"Event":{"additionalProperties":false,"properties":{"attendance":{"maximum":50000,"minimum":1,"type":"integer"},"title":{"maxLength":100,"minLength":1,"type":"string"}},"required":["title","attendance"],"type":"object"},"FirstAid":{"additionalProperties":false,"properties":{"provider":{"maxLength":100,"minLength":1,"type":"string"}},"required":["provider"],"type":"object"},"Hygiene":{"additionalProperties":false,"properties":{"lowest_rating":{"maximum":5,"minimum":3,"type":"integer"}},"required":["lowest_rating"],"type":"object"},"Landowner":{"additionalProperties":false,"properties":{"has_agreed":{"type":"boolean"},"name":{"maxLength":100,"minLength":1,"type":"string"}},"required":["name","has_agreed"],"type":"object"},"Music":{"additionalProperties":false,"properties":{"ending_hour":{"maximum":24,"minimum":0,"type":"integer"}},"required":["ending_hour"],"type":"object"},"Noise":{"additionalProperties":false,"properties":{"plan":{"maxLength":1000,"minLength":1,"type":"string"}},"required":["plan"],"type":"object"},"Organiser":{"additionalProperties":false,"properties":{"kind":{"enum":["person","company","charity"],"type":"string"},"name":{"maxLength":100,"minLength":1,"type":"string"}},"required":["name","kind"],"type":"object"},"Registration":{"additionalProperties":false,"properties":{"number":{"pattern":"^[0-9]{6,8}$","type":"string"}},"required":["number"],"type":"object"},"Stall":{"additionalProperties":false,"properties":{"sells_food":{"default":false,"type":"boolean"},"trader":{"maxLength":100,"minLength":1,"type":"string"}},"required":["trader","sells_food"],"type":"object"},"Stalls":{"additionalProperties":false,"properties":{"items":{"items":{"$ref":"#/$defs/Stall"},"maxItems":40,"minItems":1,"type":"array"}},"required":["items"],"type":"object"},"Stewards":{"additionalProperties":false,"properties":{"count":{"minimum":1,"type":"integer"}},"required":["count"],"type":"object"},"Venue":{"additionalProperties":false,"properties":{"address":{"maxLength":200,"minLength":1,"type":"string"},"kind":{"enum":["park","street","private land"],"type":"string"}},"required":["kind","address"],"type":"object"}},"autosave":false,"committed":["Submitted"],"edges":[{"context":["object",{"activities":["get",["var","context"],"activities"],"alcohol":["get",["var","context"],"alcohol"],"before_you_start":["get",["var","context"],"before_you_start"],"charity":["get",["var","context"],"charity"],"closure":["get",["var","context"],"closure"],"company":["get",["var","context"],"company"],"contact":["get",["var","context"],"contact"],"dates":["get",["var","context"],"dates"],"declaration":["get",["var","context"],"declaration"],"diversion":["get",["var","context"],"diversion"],"event":["get",["var","context"],"event"],"first_aid":["get",["var","context"],"first_aid"],"hygiene":["get",["var","context"],"hygiene"],"landowner":["get",["var","context"],"landowner"],"music":["get",["var","context"],"music"],"noise":["get",["var","context"],"noise"],"organiser":["get",["var","context"],"organiser"],"registration":["get",["var","context"],"registration"],"stalls":["get",["var","context"],"stalls"],"stewards":["get",["var","context"],"stewards"],"venue":["get",["var","context"],"venue"]}],"from":"Applying","guards":[],"to":"Submitted","trigger":"Submit","whenComplete":true},{"context":null,"from":"Submitted","guards":[],"serverOnly":true,"to":"Applying","trigger":"Reopen","withheld":true}],"functions":{"fee_cents":{"body":["if",["ne",["get",["var","self"],"registration"],null],0,["let","stalls",["if",["ne",["get",["var","self"],"stalls"],null],["len",["get",["get",["var","self"],"stalls"],"items"]],0],["let","closure",["if",["ne",["get",["var","self"],"closure"],null],20000,0],["add",["add",5000,["mul",["var","stalls"],1500]],["var","closure"]]]]],"parameters":["self"]},"includes":{"body":["and",["ne",["get",["var","a"],"activities"],null],["contains",["get",["get",["var","a"],"activities"],"chosen"],["var","activity"]]],"parameters":["a","activity"]},"is_held_in":{"body":["and",["ne",["get",["var","a"],"venue"],null],["eq",["get",["get",["var","a"],"venue"],"kind"],["var","kind"]]],"parameters":["a","kind"]},"is_organised_by":{"body":["and",["ne",["get",["var","a"],"organiser"],null],["eq",["get",["get",["var","a"],"organiser"],"kind"],["var","kind"]]],"parameters":["a","kind"]}},"id":"permit","initial":{"context":{"activities":null,"alcohol":null,"before_you_start":null,"charity":null,"closure":null,"company":null,"contact":null,"dates":null,"declaration":null,"diversion":null,"event":null,"fee_cents":5000,"first_aid":null,"hygiene":null,"landowner":null,"music":null,"noise":null,"organiser":null,"registration":null,"stalls":null,"stewards":null,"venue":null},"state":"Applying"},"irFormat":2,"journeys":{"Applying":[{"name":"you","pages":[{"name":"before_you_start","title":"Before you start"},{"name":"organiser","title":"The organiser"},{"name":"company","title":"Your company","when":["call","is_organised_by",["var","context"],"company"]},{"name":"charity","title":"Your charity","when":["call","is_organised_by",["var","context"],"charity"]},{"name":"registration","title":"Its registration","when":["and",["ne",["get",["var","context"],"charity"],null],["get",["get",["var","context"],"charity"],"is_registered"]]},{"name":"contact","title":"How to reach you"}],"title":"About you"},{"name":"event","pages":[{"name":"event","title":"What is it?"},{"name":"dates","title":"When is it?"},{"name":"venue","title":"Where is it?"},{"checks":[{"at":["has_agreed"],"message":"Ask the landowner first.","test":["get",["var","input"],"has_agreed"]}],"name":"landowner","title":"The landowner","when":["call","is_held_in",["var","context"],"private land"]}],"title":"The event"},{"name":"street","pages":[{"checks":[{"at":["day"],"message":"Choose a day of the event.","test":["or",["eq",["get",["var","context"],"dates"],null],["and",["le",["get",["get",["var","context"],"dates"],"first_day"],["get",["var","input"],"day"]],["le",["get",["var","input"],"day"],["get",["get",["var","context"],"dates"],"last_day"]]]]}],"name":"closure","title":"The closure"},{"name":"diversion","title":"Bus diversion","when":["and",["ne",["get",["var","context"],"closure"],null],["get",["get",["var","context"],"closure"],"is_bus_route"]]}],"title":"Closing the street","when":["call","is_held_in",["var","context"],"street"]},{"name":"on","pages":[{"name":"activities","title":"Activities"},{"name":"stalls","title":"Stalls","when":["call","includes",["var","context"],"stalls"]},{"name":"hygiene","title":"Food hygiene","when":["and",["ne",["get",["var","context"],"stalls"],null],["any","stall",["get",["get",["var","context"],"stalls"],"items"],["get",["var","stall"],"sells_food"]]]},{"name":"music","title":"Music","when":["call","includes",["var","context"],"music"]},{"name":"noise","title":"Late music","when":["and",["ne",["get",["var","context"],"music"],null],["gt",["get",["get",["var","context"],"music"],"ending_hour"],22]]},{"name":"alcohol","title":"Alcohol","when":["call","includes",["var","context"],"alcohol"]}],"title":"What is on"},{"name":"crowd","pages":[{"checks":[{"at":["count"],"message":"Have one for each 100 people.","test":["or",["eq",["get",["var","context"],"event"],null],["ge",["mul",["get",["var","input"],"count"],100],["get",["get",["var","context"],"event"],"attendance"]]]}],"name":"stewards","title":"Stewards"},{"name":"first_aid","title":"First aid"}],"title":"Safety","when":["and",["ne",["get",["var","context"],"event"],null],["ge",["get",["get",["var","context"],"event"],"attendance"],500]]},{"name":"finish","pages":[{"checks":[{"at":["is_true"],"message":"Confirm this to apply.","test":["get",["var","input"],"is_true"]}],"name":"declaration","title":"Declaration"}],"title":"Finish"}]},"migrations":[],"schemaHash":"33e1dd21813967fa6c81992b2cd544add038b308e7cccf7b4d07ccf43677becc","states":{"Applying":{"additionalProperties":false,"properties":{"activities":{"anyOf":[{"$ref":"#/$defs/Activities"},{"type":"null"}],"default":null},"alcohol":{"anyOf":[{"$ref":"#/$defs/Alcohol"},{"type":"null"}],"default":null},"before_you_start":{"anyOf":[{"$ref":"#/$defs/BeforeYouStart"},{"type":"null"}],"default":null},"charity":{"anyOf":[{"$ref":"#/$defs/Charity"},{"type":"null"}],"default":null},"closure":{"anyOf":[{"$ref":"#/$defs/Closure"},{"type":"null"}],"default":null},"company":{"anyOf":[{"$ref":"#/$defs/Company"},{"type":"null"}],"default":null},"contact":{"anyOf":[{"$ref":"#/$defs/Contact"},{"type":"null"}],"default":null},"dates":{"anyOf":[{"$ref":"#/$defs/Dates"},{"type":"null"}],"default":null},"declaration":{"anyOf":[{"$ref":"#/$defs/Declaration"},{"type":"null"}],"default":null},"diversion":{"anyOf":[{"$ref":"#/$defs/Diversion"},{"type":"null"}],"default":null},"event":{"anyOf":[{"$ref":"#/$defs/Event"},{"type":"null"}],"default":null},"fee_cents":{"derived":["call","fee_cents",["var","self"]],"type":"integer"},"first_aid":{"anyOf":[{"$ref":"#/$defs/FirstAid"},{"type":"null"}],"default":null},"hygiene":{"anyOf":[{"$ref":"#/$defs/Hygiene"},{"type":"null"}],"default":null},"landowner":{"anyOf":[{"$ref":"#/$defs/Landowner"},{"type":"null"}],"default":null},"music":{"anyOf":[{"$ref":"#/$defs/Music"},{"type":"null"}],"default":null},"noise":{"anyOf":[{"$ref":"#/$defs/Noise"},{"type":"null"}],"default":null},"organiser":{"anyOf":[{"$ref":"#/$defs/Organiser"},{"type":"null"}],"default":null},"registration":{"anyOf":[{"$ref":"#/$defs/Registration"},{"type":"null"}],"default":null},"stalls":{"anyOf":[{"$ref":"#/$defs/Stalls"},{"type":"null"}],"default":null},"stewards":{"anyOf":[{"$ref":"#/$defs/Stewards"},{"type":"null"}],"default":null},"venue":{"anyOf":[{"$ref":"#/$defs/Venue"},{"type":"null"}],"default":null}},"required":["before_you_start","organiser","company","charity","registration","contact","event","dates","venue","landowner","closure","diversion","activities","stalls","hygiene","music","noise","alcohol","stewards","first_aid","declaration","fee_cents"],"type":"object"},"Submitted":{"additionalProperties":false,"properties":{"activities":{"anyOf":[{"$ref":"#/$defs/Activities"},{"type":"null"}],"default":null},"alcohol":{"anyOf":[{"$ref":"#/$defs/Alcohol"},{"type":"null"}],"default":null},"before_you_start":{"anyOf":[{"$ref":"#/$defs/BeforeYouStart"},{"type":"null"}],"default":null},"charity":{"anyOf":[{"$ref":"#/$defs/Charity"},{"type":"null"}],"default":null},"closure":{"anyOf":[{"$ref":"#/$defs/Closure"},{"type":"null"}],"default":null},"company":{"anyOf":[{"$ref":"#/$defs/Company"},{"type":"null"}],"default":null},"contact":{"anyOf":[{"$ref":"#/$defs/Contact"},{"type":"null"}],"default":null},"dates":{"anyOf":[{"$ref":"#/$defs/Dates"},{"type":"null"}],"default":null},"declaration":{"anyOf":[{"$ref":"#/$defs/Declaration"},{"type":"null"}],"default":null},"diversion":{"anyOf":[{"$ref":"#/$defs/Diversion"},{"type":"null"}],"default":null},"event":{"anyOf":[{"$ref":"#/$defs/Event"},{"type":"null"}],"default":null},"fee_cents":{"derived":["call","fee_cents",["var","self"]],"type":"integer"},"first_aid":{"anyOf":[{"$ref":"#/$defs/FirstAid"},{"type":"null"}],"default":null},"hygiene":{"anyOf":[{"$ref":"#/$defs/Hygiene"},{"type":"null"}],"default":null},"landowner":{"anyOf":[{"$ref":"#/$defs/Landowner"},{"type":"null"}],"default":null},"music":{"anyOf":[{"$ref":"#/$defs/Music"},{"type":"null"}],"default":null},"noise":{"anyOf":[{"$ref":"#/$defs/Noise"},{"type":"null"}],"default":null},"organiser":{"anyOf":[{"$ref":"#/$defs/Organiser"},{"type":"null"}],"default":null},"registration":{"anyOf":[{"$ref":"#/$defs/Registration"},{"type":"null"}],"default":null},"stalls":{"anyOf":[{"$ref":"#/$defs/Stalls"},{"type":"null"}],"default":null},"stewards":{"anyOf":[{"$ref":"#/$defs/Stewards"},{"type":"null"}],"default":null},"venue":{"anyOf":[{"$ref":"#/$defs/Venue"},{"type":"null"}],"default":null}},"required":["before_you_start","organiser","company","charity","registration","contact","event","dates","venue","landowner","closure","diversion","activities","stalls","hygiene","music","noise","alcohol","stewards","first_aid","declaration","fee_cents"],"type":"object"}},"submissions":{"Submitted":{"pages":["before_you_start","organiser","company","charity","registration","contact","event","dates","venue","landowner","closure","diversion","activities","stalls","hygiene","music","noise","alcohol","stewards","first_aid","declaration"]}},"triggers":{"Reopen":{"type":"object"},"Submit":{"additionalProperties":false,"type":"object"}},"version":1,"wording":{"forms":{"activities":{"fields":{"chosen":{"title":"What will there be?"}}},"alcohol":{"fields":{"licence":{"title":"Licence number"}}},"charity":{"fields":{"is_registered":{"title":"Is the charity registered?"}}},"closure":{"fields":{"day":{"title":"Day of the closure"},"is_bus_route":{"title":"Do buses use the street?"}}},"company":{"fields":{"number":{"title":"Company number"}}},"contact":{"fields":{"phone":{"title":"Phone number on the day"},"website":{"title":"Website"}}},"dates":{"fields":{"first_day":{"title":"First day"},"last_day":{"title":"Last day"}}},"declaration":{"fields":{"is_true":{"title":"These answers are true"}}},"diversion":{"fields":{"route":{"title":"Route for the buses"}}},"event":{"fields":{"attendance":{"title":"Most people at one time"},"title":{"title":"Name of the event"}}},"first_aid":{"fields":{"provider":{"title":"Who will give first aid?"}}},"hygiene":{"fields":{"lowest_rating":{"title":"Lowest hygiene rating of any food stall"}}},"landowner":{"fields":{"has_agreed":{"title":"Have they agreed?"},"name":{"title":"Landowner\'s name"}}},"music":{"fields":{"ending_hour":{"title":"Hour at which the music ends"}}},"noise":{"fields":{"plan":{"title":"How will you limit the noise?"}}},"organiser":{"fields":{"kind":{"title":"Who is applying?"},"name":{"title":"Organiser\'s name"}}},"registration":{"fields":{"number":{"title":"Charity number"}}},"stalls":{"fields":{"items":{"item":{"fields":{"sells_food":{"title":"Will it sell food?"},"trader":{"title":"Trader"}}},"title":"Stalls"}}},"stewards":{"fields":{"count":{"title":"Number of stewards"}}},"venue":{"fields":{"address":{"title":"Address"},"kind":{"title":"Where will it be?"}}}}}}';
