--
-- PostgreSQL database dump
--

\restrict k1cBz6Lv94YR7WsTtrVbFaKaiThfTl6VqLuRxfiL1o5QfB4aNvjOjqklj6eLGj2

-- Dumped from database version 15.18 (Debian 15.18-0+deb12u1)
-- Dumped by pg_dump version 15.18 (Debian 15.18-0+deb12u1)

SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: club_farewell; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.club_farewell (
    id text NOT NULL,
    _order bigint NOT NULL,
    member text NOT NULL
);


--
-- Name: club_farewell__order_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.club_farewell ALTER COLUMN _order ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.club_farewell__order_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: club_member; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.club_member (
    id text NOT NULL,
    _order bigint NOT NULL,
    name text NOT NULL,
    tier text NOT NULL,
    until date NOT NULL,
    seen timestamp with time zone NOT NULL,
    height double precision,
    active boolean NOT NULL,
    tags jsonb
);


--
-- Name: club_member__order_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.club_member ALTER COLUMN _order ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.club_member__order_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: club_payment; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.club_payment (
    id text NOT NULL,
    _order bigint NOT NULL,
    member text NOT NULL,
    cents bigint NOT NULL
);


--
-- Name: club_payment__order_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.club_payment ALTER COLUMN _order ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.club_payment__order_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: club_receipt; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.club_receipt (
    id text NOT NULL,
    _order bigint NOT NULL,
    payment text NOT NULL
);


--
-- Name: club_receipt__order_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.club_receipt ALTER COLUMN _order ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.club_receipt__order_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: effect_claim; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.effect_claim (
    key text NOT NULL COLLATE pg_catalog."C",
    status text NOT NULL,
    attempt bigint NOT NULL,
    fence text,
    lease_until timestamp with time zone,
    owner text COLLATE pg_catalog."C",
    machine text COLLATE pg_catalog."C",
    id text COLLATE pg_catalog."C",
    version bigint,
    effect text,
    pinned text,
    outcome text,
    created_at timestamp with time zone NOT NULL,
    settled_at timestamp with time zone,
    schema_hash text,
    actor text,
    CONSTRAINT effect_claim_status_check CHECK ((status = ANY (ARRAY['open'::text, 'awaiting'::text, 'stuck'::text, 'done'::text, 'declined'::text])))
);


--
-- Name: fair_badge; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.fair_badge (
    id text NOT NULL,
    _order bigint NOT NULL,
    trader text NOT NULL
);


--
-- Name: fair_badge__order_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.fair_badge ALTER COLUMN _order ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.fair_badge__order_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: fair_trader; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.fair_trader (
    id text NOT NULL,
    _order bigint NOT NULL,
    name text NOT NULL,
    until date NOT NULL,
    retired boolean NOT NULL
);


--
-- Name: fair_trader__order_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.fair_trader ALTER COLUMN _order ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.fair_trader__order_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: snapshot_draft; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.snapshot_draft (
    owner text NOT NULL COLLATE pg_catalog."C",
    machine text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    version bigint NOT NULL,
    state text NOT NULL,
    context jsonb NOT NULL,
    token text NOT NULL,
    pending text,
    requests text DEFAULT '{}'::text NOT NULL,
    forms jsonb DEFAULT '{}'::jsonb NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    revision bigint DEFAULT 0 NOT NULL,
    set_aside text DEFAULT '{}'::text NOT NULL,
    pages text DEFAULT '{}'::text NOT NULL,
    form_revisions text DEFAULT '{}'::text NOT NULL,
    last_step text,
    timers text,
    awaiting text
)
WITH (fillfactor='85');


--
-- Name: trax_effect; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_effect (
    system text NOT NULL,
    shape text NOT NULL,
    attended_until timestamp with time zone
);


--
-- Name: trax_file; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_file (
    id text NOT NULL COLLATE pg_catalog."C",
    owner text NOT NULL COLLATE pg_catalog."C",
    machine text NOT NULL COLLATE pg_catalog."C",
    draft text NOT NULL COLLATE pg_catalog."C",
    lineage text NOT NULL,
    name text NOT NULL,
    size bigint NOT NULL,
    type text NOT NULL,
    sha256 text NOT NULL,
    uploaded_at double precision NOT NULL,
    is_kept boolean DEFAULT false NOT NULL
);


--
-- Name: trax_history; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_history (
    owner text NOT NULL COLLATE pg_catalog."C",
    machine text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    revision bigint NOT NULL,
    taken_at double precision NOT NULL,
    actor text,
    trigger_name text,
    input text,
    source text NOT NULL,
    target text NOT NULL,
    version bigint NOT NULL,
    page bigint
);


--
-- Name: trax_job; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_job (
    "position" bigint NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    queue text NOT NULL COLLATE pg_catalog."C",
    kind text NOT NULL,
    name text NOT NULL,
    subject text NOT NULL,
    payload text,
    owner text,
    actor text,
    due_at double precision,
    attempts bigint DEFAULT 0 NOT NULL,
    fence text,
    code text,
    message text
);


--
-- Name: trax_job_position_seq; Type: SEQUENCE; Schema: public; Owner: -
--

ALTER TABLE public.trax_job ALTER COLUMN "position" ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.trax_job_position_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);


--
-- Name: trax_job_record; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_job_record (
    job text NOT NULL COLLATE pg_catalog."C",
    record text NOT NULL,
    is_ticked boolean NOT NULL
);


--
-- Name: trax_lock_1869c9d2a11e8ecd; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_lock_1869c9d2a11e8ecd (
);


--
-- Name: trax_lock_cc2585df74ecdb8b; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_lock_cc2585df74ecdb8b (
);


--
-- Name: trax_machine; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_machine (
    schema_hash text NOT NULL,
    ir text NOT NULL
);


--
-- Name: trax_member; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_member (
    system text NOT NULL,
    rule text NOT NULL,
    subject text NOT NULL
);


--
-- Name: trax_migration; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_migration (
    package text NOT NULL,
    name text NOT NULL
);


--
-- Name: trax_never; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_never (
    system text NOT NULL,
    digest text NOT NULL,
    definition text NOT NULL
);


--
-- Name: trax_reading; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_reading (
    claim text NOT NULL COLLATE pg_catalog."C",
    question text NOT NULL,
    answer text NOT NULL
);


--
-- Name: trax_shape; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_shape (
    name text NOT NULL,
    system text NOT NULL,
    shape text NOT NULL,
    description text
);


--
-- Name: trax_system; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.trax_system (
    name text NOT NULL,
    version bigint NOT NULL,
    releases text NOT NULL,
    nevers text DEFAULT '{}'::text NOT NULL,
    joins bigint DEFAULT 0 NOT NULL
);


--
-- Data for Name: club_farewell; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: club_member; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.club_member OVERRIDING SYSTEM VALUE VALUES ('6e5b6c3b3530482891685f35da7f1cc6', 1, 'é 🎉', 'gold', '2026-03-02', '2026-03-01 12:00:00+00', NULL, true, '["a"]');


--
-- Data for Name: club_payment; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.club_payment OVERRIDING SYSTEM VALUE VALUES ('d85fb027015c4c7b8ec5c7a0df23edca', 1, '6e5b6c3b3530482891685f35da7f1cc6', 9007199254740991);


--
-- Data for Name: club_receipt; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.club_receipt OVERRIDING SYSTEM VALUE VALUES ('497411226a8544788d46caa529228368', 1, 'd85fb027015c4c7b8ec5c7a0df23edca');


--
-- Data for Name: effect_claim; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.effect_claim VALUES ('d3fbea1a-7e26-43a0-81d6-4d0072c26119', 'done', 1, NULL, NULL, 'user-1', 'joining', 'paid', 2, 'charge', NULL, NULL, '2026-12-31 07:20:17.476005+00', '2026-12-31 07:20:17.478225+00', 'a363493535a7a5da681fd18ea36d74753dd494539c2ca486074175331fe19ed5', NULL);
INSERT INTO public.effect_claim VALUES ('b3d7c828-02a3-4683-a4ec-75fb966b27d7', 'declined', 1, NULL, NULL, 'user-1', 'joining', 'declined', 2, 'charge', NULL, '"No funds."', '2026-12-31 07:20:17.481936+00', '2026-12-31 07:20:17.487287+00', 'a363493535a7a5da681fd18ea36d74753dd494539c2ca486074175331fe19ed5', NULL);
INSERT INTO public.effect_claim VALUES ('2c58beaa-6713-44ba-864f-d3fd109d95bb', 'open', 1, NULL, NULL, 'user-1', 'joining', 'pending', 2, 'charge', '{"snapshot":{"machine":"joining","version":2,"state":"Choosing","context":{"notes":["é 🎉"],"months":3,"weight":1e+21,"fee_cents":2100}},"edge":1,"request":{"token":"card-1"},"now":"2026-03-01T12:00:00+00:00","hooks":[]}', '{"reason": "The handler raised TimeoutError."}', '2026-12-31 07:20:17.492169+00', NULL, 'a363493535a7a5da681fd18ea36d74753dd494539c2ca486074175331fe19ed5', 'user-1');
INSERT INTO public.effect_claim VALUES ('once:welcome', 'done', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"sent": 0}', '2026-12-31 07:20:17.496605+00', '2026-12-31 07:20:17.498028+00', NULL, NULL);
INSERT INTO public.effect_claim VALUES ('once:f53e3866-1e66-49f3-9a8e-a294646bb5dd', 'open', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"reason": "The handler raised TimeoutError."}', '2026-12-31 07:20:17.680078+00', NULL, NULL, NULL);
INSERT INTO public.effect_claim VALUES ('cc540d2d-5e7f-44ed-9eff-850f2bfe95c1', 'awaiting', 1, NULL, NULL, 'user-2', 'pitch', 'awaiting', 1, 'charge', '{"snapshot":{"machine":"pitch","version":1,"state":"Held","context":{"pence":4000}},"edge":2,"request":{},"now":"2026-03-01T12:00:00+00:00","hooks":["after_enter"]}', NULL, '2026-12-31 07:20:17.775889+00', NULL, 'cba3913365b24ba0c5af22e05611930e8bf1801f0d6f683dba8691869c116532', 'colleague');
INSERT INTO public.effect_claim VALUES ('3d5b10ab-189c-4dbf-9757-f9db22282cba', 'done', 1, NULL, NULL, 'user-2', 'pitch', 'paid', 1, 'charge', NULL, NULL, '2026-12-31 07:20:17.79218+00', '2026-12-31 07:20:17.796645+00', 'cba3913365b24ba0c5af22e05611930e8bf1801f0d6f683dba8691869c116532', NULL);
INSERT INTO public.effect_claim VALUES ('once:093ccb07-cfd3-4f49-aa1e-e53aa1bb589b', 'open', 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"reason": "The handler raised TimeoutError."}', '2026-12-31 07:20:17.85093+00', NULL, NULL, NULL);


--
-- Data for Name: fair_badge; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.fair_badge OVERRIDING SYSTEM VALUE VALUES ('b69a0fbd1525400687cc37525f6711f3', 1, '0e0ed08f08784004afa34a25c9917ee9');


--
-- Data for Name: fair_trader; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.fair_trader OVERRIDING SYSTEM VALUE VALUES ('0e0ed08f08784004afa34a25c9917ee9', 1, 'Tarts', '2026-03-02', false);


--
-- Data for Name: snapshot_draft; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.snapshot_draft VALUES ('user-1', 'joining', 'old', 1, 'Choosing', '{"years": 2}', '1fa35b8344e320bcd9db4887-2-35035cafd83a38ab164c3a29', NULL, '{}', '{}', '2026-12-31 07:20:17.455863+00', 2, '{}', '{}', '{}', '["Choose","1fa35b8344e320bcd9db4887",null]', NULL, NULL);
INSERT INTO public.snapshot_draft VALUES ('user-2', 'pitch', 'open', 1, 'Applying', '{"stall": {"cooks": false, "sells": "Cold pies"}, "layout": {"plan": {"id": "trax-file-25bf88b0380492a72ddede6e28b55c10", "name": "Plan.pdf", "size": 28, "type": "application/pdf", "sha256": "bcad728f2c133354ba6e27305efb7f8ecb4204139ee2e346f23b9ee9a1c73650"}}, "kitchen": null}', '7702419809175043be2e9739-5-f9cc13c629fa2cde1d4d7a0c', NULL, '{}', '{"stall": "{\"sells\":\"Cold pies and\"}"}', '2026-12-31 07:20:17.751284+00', 6, '{"kitchen":{"fuel":"gas"}}', '{"stall":[2,4],"kitchen":[3,4],"layout":[5,5]}', '{"stall":[6,4],"kitchen":[3,3],"layout":[5,5]}', '["layout","7702419809175043be2e9739-4-7e4fab05d52ad6634db1051d",null]', NULL, NULL);
INSERT INTO public.snapshot_draft VALUES ('user-1', 'joining', 'open', 2, 'Choosing', '{"notes": ["é 🎉"], "months": 3, "weight": 1000000000000000000000, "fee_cents": 2100}', '441641ec6e38babd96c98edf-2-4498724a79fff389ac589202', NULL, '{"r1":"96ea3d9ae316d12baaa81975fa34ab54"}', '{"Choose": "{\"months\":\"1\"}"}', '2026-12-31 07:20:17.464299+00', 3, '{}', '{}', '{"Choose":[3,0]}', '["Choose","441641ec6e38babd96c98edf","r1"]', NULL, NULL);
INSERT INTO public.snapshot_draft VALUES ('user-1', 'joining', 'paid', 2, 'Joined', '{"receipt": "r-1", "fee_cents": 2100}', 'c0974fefad7d717542c0312f-4-028b93923d733d3f7a5aeaf8', NULL, '{"r1":"96ea3d9ae316d12baaa81975fa34ab54"}', '{}', '2026-12-31 07:20:17.478225+00', 4, '{}', '{}', '{"Choose":[4,4],"Pay":[4,4]}', '["Pay","c0974fefad7d717542c0312f-2-dd61b168853a7d6b54992728",null]', NULL, NULL);
INSERT INTO public.snapshot_draft VALUES ('user-2', 'pitch', 'held', 1, 'Held', '{"pence": 4000}', '40259e1d15365e7a922f4f03-4-48c55fb639628d471fe80250', NULL, '{}', '{}', '2026-12-31 07:20:17.759092+00', 4, '{"stall":{"cooks":true,"sells":"Pies"},"kitchen":{"fuel":"gas"}}', '{"stall":[2,4],"kitchen":[3,4]}', '{"stall":[2,2],"kitchen":[3,3]}', '["Hold","40259e1d15365e7a922f4f03-3-05fac467f6e95119d78e2055",null]', '[{"Lapse":[1772366400.0,{}]},1772366400.0,1772452800.0]', NULL);
INSERT INTO public.snapshot_draft VALUES ('user-1', 'joining', 'declined', 2, 'Choosing', '{"notes": ["é 🎉"], "months": 3, "weight": 1000000000000000000000, "fee_cents": 2100}', 'ba8d3a77f6f4ac0a46188857-4-7f1d206d8adb9b52e80137eb', NULL, '{"r1":"96ea3d9ae316d12baaa81975fa34ab54"}', '{}', '2026-12-31 07:20:17.487287+00', 4, '{}', '{}', '{}', '["Choose","ba8d3a77f6f4ac0a46188857","r1"]', NULL, NULL);
INSERT INTO public.snapshot_draft VALUES ('user-1', 'joining', 'pending', 2, 'Choosing', '{"notes": ["é 🎉"], "months": 3, "weight": 1000000000000000000000, "fee_cents": 2100}', '9ff16a6266d92d45162fff64-2-aca184384889bfaf22a0aa45', '2c58beaa-6713-44ba-864f-d3fd109d95bb', '{"r1":"96ea3d9ae316d12baaa81975fa34ab54"}', '{}', '2026-12-31 07:20:17.492169+00', 3, '{}', '{}', '{}', '["Choose","9ff16a6266d92d45162fff64","r1"]', NULL, NULL);
INSERT INTO public.snapshot_draft VALUES ('user-2', 'pitch', 'awaiting', 1, 'Held', '{"pence": 4000}', '1922d8d1b037aa71372485af-4-90853426971e4772bb750154', 'cc540d2d-5e7f-44ed-9eff-850f2bfe95c1', '{}', '{}', '2026-12-31 07:20:17.781991+00', 6, '{"stall":{"cooks":true,"sells":"Pies"},"kitchen":{"fuel":"gas"}}', '{"stall":[2,4],"kitchen":[3,4]}', '{"stall":[2,2],"kitchen":[3,3]}', '["Hold","1922d8d1b037aa71372485af-3-578a2e1219ee516436e963c1",null]', '[{"Lapse":[1772366400.0,{}]},1772366400.0,1772452800.0]', '{"url":"https://bank.example/challenge"}');
INSERT INTO public.snapshot_draft VALUES ('user-2', 'pitch', 'paid', 1, 'Booked', '{"pence": 4000, "receipt": "r-1"}', '7be49252ee1e8827f7b501b4-6-e2d4574b41b4dc650aa66e00', NULL, '{}', '{}', '2026-12-31 07:20:17.796645+00', 6, '{}', '{"stall":[2,4],"kitchen":[3,4]}', '{"stall":[6,6],"kitchen":[6,6],"layout":[6,6],"Hold":[6,6],"Lapse":[6,6],"Pay":[6,6]}', '["Pay","7be49252ee1e8827f7b501b4-4-849526a91a24523759e7b341",null]', NULL, NULL);


--
-- Data for Name: trax_effect; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_effect VALUES ('club', 'Receipt', NULL);
INSERT INTO public.trax_effect VALUES ('fair', 'Badge', NULL);


--
-- Data for Name: trax_file; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_file VALUES ('trax-file-25bf88b0380492a72ddede6e28b55c10', 'user-2', 'pitch', 'open', '7702419809175043be2e9739', 'Plan.pdf', 28, 'application/pdf', 'bcad728f2c133354ba6e27305efb7f8ecb4204139ee2e346f23b9ee9a1c73650', 1772366400, false);


--
-- Data for Name: trax_history; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_history VALUES ('user-1', 'joining', 'old', 2, 1798701617.455111, 'user-1', 'Choose', '{"months":1,"notes":[],"weight":0.5}', 'Choosing', 'Choosing', 1, NULL);
INSERT INTO public.trax_history VALUES ('user-1', 'joining', 'open', 2, 1772366400, 'user-1', 'Choose', '{"months":3,"notes":["é 🎉"],"weight":1e+21}', 'Choosing', 'Choosing', 2, NULL);
INSERT INTO public.trax_history VALUES ('user-1', 'joining', 'paid', 2, 1772366400, 'user-1', 'Choose', '{"months":3,"notes":["é 🎉"],"weight":1e+21}', 'Choosing', 'Choosing', 2, NULL);
INSERT INTO public.trax_history VALUES ('user-1', 'joining', 'paid', 4, 1772366400, 'user-1', 'Pay', '{"receipt":"r-1"}', 'Choosing', 'Joined', 2, NULL);
INSERT INTO public.trax_history VALUES ('user-1', 'joining', 'declined', 2, 1772366400, 'user-1', 'Choose', '{"months":3,"notes":["é 🎉"],"weight":1e+21}', 'Choosing', 'Choosing', 2, NULL);
INSERT INTO public.trax_history VALUES ('user-1', 'joining', 'pending', 2, 1772366400, 'user-1', 'Choose', '{"months":3,"notes":["é 🎉"],"weight":1e+21}', 'Choosing', 'Choosing', 2, NULL);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'open', 2, 1772366400, 'colleague', 'stall', '{"sells":"Pies","cooks":true}', 'Applying', 'Applying', 1, 2);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'open', 3, 1772366400, 'colleague', 'kitchen', '{"fuel":"gas"}', 'Applying', 'Applying', 1, 3);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'open', 4, 1772366400, 'colleague', 'stall', '{"sells":"Cold pies","cooks":false}', 'Applying', 'Applying', 1, 2);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'open', 5, 1772366400, 'colleague', 'layout', '{"plan":{"id":"trax-file-25bf88b0380492a72ddede6e28b55c10","name":"Plan.pdf","size":28,"type":"application/pdf","sha256":"bcad728f2c133354ba6e27305efb7f8ecb4204139ee2e346f23b9ee9a1c73650"}}', 'Applying', 'Applying', 1, 5);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'held', 2, 1772366400, 'colleague', 'stall', '{"sells":"Pies","cooks":true}', 'Applying', 'Applying', 1, 2);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'held', 3, 1772366400, 'colleague', 'kitchen', '{"fuel":"gas"}', 'Applying', 'Applying', 1, 3);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'held', 4, 1772366400, 'colleague', 'Hold', '{}', 'Applying', 'Held', 1, NULL);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'awaiting', 2, 1772366400, 'colleague', 'stall', '{"sells":"Pies","cooks":true}', 'Applying', 'Applying', 1, 2);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'awaiting', 3, 1772366400, 'colleague', 'kitchen', '{"fuel":"gas"}', 'Applying', 'Applying', 1, 3);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'awaiting', 4, 1772366400, 'colleague', 'Hold', '{}', 'Applying', 'Held', 1, NULL);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'paid', 4, 1772366400, 'colleague', 'Hold', '{}', 'Applying', 'Held', 1, NULL);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'paid', 6, 1772366400, 'colleague', 'Pay', '{"receipt":"r-1"}', 'Held', 'Booked', 1, NULL);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'paid', 2, 1772366400, 'colleague', 'stall', NULL, 'Applying', 'Applying', 1, NULL);
INSERT INTO public.trax_history VALUES ('user-2', 'pitch', 'paid', 3, 1772366400, 'colleague', 'kitchen', NULL, 'Applying', 'Applying', 1, NULL);


--
-- Data for Name: trax_job; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (3, '2c58beaa-6713-44ba-864f-d3fd109d95bb', 'drafts:joining', 'effect', 'charge', 'pending', NULL, 'user-1', NULL, 1772366400, 1, NULL, NULL, NULL);
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (4, 'f53e3866-1e66-49f3-9a8e-a294646bb5dd', 'commits:club', 'effect', 'Receipt', '497411226a8544788d46caa529228368', '{"id": "497411226a8544788d46caa529228368", "payment": "d85fb027015c4c7b8ec5c7a0df23edca"}', NULL, NULL, 1772366401, 1, NULL, 'delivery-failed', 'The handler raised TimeoutError.');
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (5, 'd34d3883-48e9-4fb5-a38c-9b63ade4e84e', 'drafts:pitch', 'files', 'tidy', 'open', NULL, 'user-2', NULL, 1772452800, 0, NULL, NULL, NULL);
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (6, '792ac01c-fed2-4b97-bce3-b80135e8907d', 'drafts:pitch', 'timer', 'Held', 'held', NULL, 'user-2', NULL, 1772452800, 0, NULL, NULL, NULL);
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (8, 'cc540d2d-5e7f-44ed-9eff-850f2bfe95c1', 'drafts:pitch', 'effect', 'charge', 'awaiting', NULL, 'user-2', NULL, NULL, 1, NULL, NULL, NULL);
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (12, 'c5bf3010-f923-4f58-848d-1f44cfb2eab5', 'drafts:pitch', 'after_enter', 'Booked', 'paid', '{"snapshot":{"machine":"pitch","version":1,"state":"Booked","context":{"pence":4000,"receipt":"r-1"}},"required":true}', 'user-2', 'colleague', 0, 0, NULL, NULL, NULL);
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (13, 'commits:fair:tick:nightly', 'commits:fair', 'tick', 'nightly', '', '{"time": 1772418600.0, "done": [], "rule": null, "place": [null, null], "after_job": null, "counted_from": 1772366400.0}', NULL, NULL, 1772418600, 0, NULL, NULL, NULL);
INSERT INTO public.trax_job OVERRIDING SYSTEM VALUE VALUES (14, '093ccb07-cfd3-4f49-aa1e-e53aa1bb589b', 'commits:fair', 'effect', 'Badge', 'b69a0fbd1525400687cc37525f6711f3', '{"id": "b69a0fbd1525400687cc37525f6711f3", "trader": "0e0ed08f08784004afa34a25c9917ee9"}', NULL, NULL, 1772366401, 1, NULL, 'delivery-failed', 'The handler raised TimeoutError.');


--
-- Data for Name: trax_job_record; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_job_record VALUES ('f53e3866-1e66-49f3-9a8e-a294646bb5dd', '497411226a8544788d46caa529228368', false);
INSERT INTO public.trax_job_record VALUES ('f53e3866-1e66-49f3-9a8e-a294646bb5dd', '6e5b6c3b3530482891685f35da7f1cc6', false);
INSERT INTO public.trax_job_record VALUES ('f53e3866-1e66-49f3-9a8e-a294646bb5dd', 'd85fb027015c4c7b8ec5c7a0df23edca', false);
INSERT INTO public.trax_job_record VALUES ('093ccb07-cfd3-4f49-aa1e-e53aa1bb589b', '0e0ed08f08784004afa34a25c9917ee9', false);
INSERT INTO public.trax_job_record VALUES ('093ccb07-cfd3-4f49-aa1e-e53aa1bb589b', 'b69a0fbd1525400687cc37525f6711f3', false);


--
-- Data for Name: trax_lock_1869c9d2a11e8ecd; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: trax_lock_cc2585df74ecdb8b; Type: TABLE DATA; Schema: public; Owner: -
--



--
-- Data for Name: trax_machine; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_machine VALUES ('a363493535a7a5da681fd18ea36d74753dd494539c2ca486074175331fe19ed5', '{"irFormat":2,"id":"joining","version":2,"schemaHash":"a363493535a7a5da681fd18ea36d74753dd494539c2ca486074175331fe19ed5","autosave":false,"initial":{"state":"Choosing","context":{"months":1,"notes":[],"weight":0.5,"fee_cents":700}},"committed":["Joined"],"states":{"Choosing":{"type":"object","properties":{"months":{"type":"integer","default":1},"notes":{"type":"array","items":{"type":"string"},"default":[]},"weight":{"type":"number","default":0.5},"fee_cents":{"type":"integer","derived":["mul",["get",["var","self"],"months"],700]}},"required":["months","notes","weight","fee_cents"],"additionalProperties":false},"Joined":{"type":"object","properties":{"fee_cents":{"type":"integer"},"receipt":{"type":"string"}},"required":["fee_cents","receipt"],"additionalProperties":false}},"triggers":{"Choose":{"type":"object","properties":{"months":{"type":"integer","minimum":1},"notes":{"type":"array","items":{"type":"string"},"default":[]},"weight":{"type":"number","default":0.5}},"required":["months","notes","weight"],"additionalProperties":false},"Pay":{"type":"object","properties":{"receipt":{"type":"string"}},"required":["receipt"],"additionalProperties":false}},"$defs":{},"edges":[{"from":"Choosing","trigger":"Choose","to":"Choosing","guards":[],"context":["object",{"months":["get",["var","input"],"months"],"notes":["get",["var","input"],"notes"],"weight":["get",["var","input"],"weight"]}]},{"from":"Choosing","trigger":"Pay","to":"Joined","guards":[],"context":["object",{"fee_cents":["get",["var","context"],"fee_cents"],"receipt":["get",["var","input"],"receipt"]}],"effect":{"name":"charge","request":{"type":"object","properties":{"token":{"type":"string"}},"required":["token"],"additionalProperties":false}}}],"migrations":[{"from":1,"states":{"Choosing":{"schema":{"type":"object","properties":{"years":{"type":"integer","default":1}},"required":["years"],"additionalProperties":false},"to":"Choosing","context":["object",{"months":["mul",["get",["var","context"],"years"],12],"notes":["const",[]],"weight":0.5}]}}}],"corpus":{"now":"2026-01-01T00:00:00.000Z","samples":[{"trigger":"Choose","input":{"months":3,"notes":[],"weight":0.5}},{"trigger":"Pay","input":{"receipt":"r-1"}}],"seeds":[]}}');
INSERT INTO public.trax_machine VALUES ('cba3913365b24ba0c5af22e05611930e8bf1801f0d6f683dba8691869c116532', '{"irFormat":2,"id":"pitch","version":1,"schemaHash":"cba3913365b24ba0c5af22e05611930e8bf1801f0d6f683dba8691869c116532","autosave":false,"initial":{"state":"Applying","context":{"stall":null,"kitchen":null,"layout":null}},"committed":["Booked"],"states":{"Applying":{"type":"object","properties":{"stall":{"anyOf":[{"$ref":"#/$defs/Stall"},{"type":"null"}],"default":null},"kitchen":{"anyOf":[{"$ref":"#/$defs/Kitchen"},{"type":"null"}],"default":null},"layout":{"anyOf":[{"$ref":"#/$defs/Layout"},{"type":"null"}],"default":null}},"required":["stall","kitchen","layout"],"additionalProperties":false},"Held":{"type":"object","properties":{"pence":{"type":"integer","money":{"currency":"GBP","digits":2},"default":4000}},"required":["pence"],"additionalProperties":false},"Lapsed":{"type":"object","additionalProperties":false},"Booked":{"type":"object","properties":{"pence":{"type":"integer","money":{"currency":"GBP","digits":2},"default":4000},"receipt":{"type":"string"}},"required":["pence","receipt"],"additionalProperties":false}},"triggers":{"Hold":{"type":"object","additionalProperties":false},"Lapse":{"type":"object","additionalProperties":false},"Pay":{"type":"object","properties":{"receipt":{"type":"string"}},"required":["receipt"],"additionalProperties":false}},"$defs":{"Stall":{"type":"object","properties":{"sells":{"type":"string","maxWords":20},"cooks":{"type":"boolean"}},"required":["sells","cooks"],"additionalProperties":false},"Kitchen":{"type":"object","properties":{"fuel":{"type":"string"}},"required":["fuel"],"additionalProperties":false},"Layout":{"type":"object","properties":{"plan":{"type":"object","properties":{"id":{"type":"string","pattern":"^trax-file-[0-9a-f]{32}$"},"name":{"type":"string","minLength":1,"maxLength":255},"size":{"type":"integer","minimum":1},"type":{"type":"string","enum":["application/pdf"]},"sha256":{"type":"string","pattern":"^[0-9a-f]{64}$"}},"required":["id","name","size","type","sha256"],"additionalProperties":false,"upload":{"maxBytes":10000000,"extensions":["pdf"]}}},"required":["plan"],"additionalProperties":false}},"edges":[{"from":"Applying","trigger":"Hold","to":"Held","guards":[],"context":["object",{"pence":4000}],"whenComplete":true},{"from":"Held","trigger":"Lapse","to":"Lapsed","guards":[],"context":["object",{}],"serverOnly":true,"timer":{"after":86400000}},{"from":"Held","trigger":"Pay","to":"Booked","guards":[],"context":["object",{"pence":["get",["var","context"],"pence"],"receipt":["get",["var","input"],"receipt"]}],"effect":{"name":"charge"}}],"migrations":[],"corpus":{"now":"2026-01-01T00:00:00.000Z","samples":[{"trigger":"Pay","input":{"receipt":"r-1"}}],"seeds":[]},"zone":"Europe/London","journeys":{"Applying":[{"name":"about","title":"Your stall","pages":[{"name":"stall","title":"The stall"},{"name":"kitchen","title":"Cooking","when":["and",["ne",["get",["var","context"],"stall"],null],["get",["get",["var","context"],"stall"],"cooks"]]},{"name":"layout","title":"Layout","when":["and",["ne",["get",["var","context"],"stall"],null],["not",["get",["get",["var","context"],"stall"],"cooks"]]]}]}]},"wording":{"forms":{"stall":{"fields":{"sells":{"title":"What do you sell?"}}}}}}');


--
-- Data for Name: trax_member; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_member VALUES ('club', 'say_farewell', '6e5b6c3b3530482891685f35da7f1cc6');


--
-- Data for Name: trax_migration; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_migration VALUES ('trax_sm.persistence', '0001_drafts_and_effects');
INSERT INTO public.trax_migration VALUES ('trax_sm.persistence', '0002_jobs_and_history');
INSERT INTO public.trax_migration VALUES ('trax_sm.persistence', '0003_files');
INSERT INTO public.trax_migration VALUES ('trax_sm.commits', '0001_commits');
INSERT INTO public.trax_migration VALUES ('trax_sm.commits', '0002_one_queue');
INSERT INTO public.trax_migration VALUES ('trax_sm.commits', '0003_systems');
INSERT INTO public.trax_migration VALUES ('trax_sm.commits', '0004_job_records');


--
-- Data for Name: trax_never; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_never VALUES ('fair', '26ae396db8eac55c', '{"shape": "Trader", "test": ["eq", ["get", ["var", "self"], "name"], ""], "message": "A trader needs a name.", "reads": {"Trader": ["name"]}}');


--
-- Data for Name: trax_reading; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_reading VALUES ('once:093ccb07-cfd3-4f49-aa1e-e53aa1bb589b', '0e0ed08f08784004afa34a25c9917ee9.', '{"\u0000": ["Trader", "0e0ed08f08784004afa34a25c9917ee9", {"id": "0e0ed08f08784004afa34a25c9917ee9", "name": "Pies", "until": "2026-03-02", "retired": false}]}');


--
-- Data for Name: trax_shape; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_shape VALUES ('club_member', 'club', 'Member', '{"fields": {"name": {"kind": "text", "optional": false, "schema": {"type": "string"}}, "tier": {"kind": "text", "optional": false, "schema": {"type": "string", "enum": ["plain", "gold"]}}, "until": {"kind": "date", "optional": false, "schema": {"type": "string", "format": "date"}}, "seen": {"kind": "datetime", "optional": false, "schema": {"type": "string", "format": "date-time"}}, "height": {"kind": "number", "optional": true, "schema": {"anyOf": [{"type": "number"}, {"type": "null"}]}}, "active": {"kind": "boolean", "optional": false, "schema": {"type": "boolean"}}, "tags": {"kind": "json", "optional": false, "schema": {"type": "array", "items": {"type": "string"}}}}, "indexes": [["until"]]}');
INSERT INTO public.trax_shape VALUES ('club_payment', 'club', 'Payment', '{"fields": {"member": {"kind": "reference", "optional": false, "target": "Member"}, "cents": {"kind": "integer", "optional": false, "schema": {"type": "integer"}}}, "indexes": [["member"]]}');
INSERT INTO public.trax_shape VALUES ('club_receipt', 'club', 'Receipt', '{"fields": {"payment": {"kind": "reference", "optional": false, "target": "Payment"}}, "indexes": [["payment"]]}');
INSERT INTO public.trax_shape VALUES ('club_farewell', 'club', 'Farewell', '{"fields": {"member": {"kind": "reference", "optional": false, "target": "Member"}}, "indexes": [["member"]]}');
INSERT INTO public.trax_shape VALUES ('fair_trader', 'fair', 'Trader', '{"fields": {"name": {"kind": "text", "optional": false, "schema": {"type": "string"}}, "until": {"kind": "date", "optional": false, "schema": {"type": "string", "format": "date"}}, "retired": {"kind": "boolean", "optional": false, "schema": {"type": "boolean"}}}, "indexes": [["retired", "until"]]}');
INSERT INTO public.trax_shape VALUES ('fair_badge', 'fair', 'Badge', '{"fields": {"trader": {"kind": "reference", "optional": false, "target": "Trader"}}, "indexes": [["trader"]]}');


--
-- Data for Name: trax_system; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.trax_system VALUES ('club', 1, '["5d4a0733a00feb53"]', '{}', 0);
INSERT INTO public.trax_system VALUES ('fair', 1, '["80708f067284bf27"]', '{"26ae396db8eac55c": true}', 0);


--
-- Name: club_farewell__order_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.club_farewell__order_seq', 1, false);


--
-- Name: club_member__order_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.club_member__order_seq', 1, true);


--
-- Name: club_payment__order_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.club_payment__order_seq', 1, true);


--
-- Name: club_receipt__order_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.club_receipt__order_seq', 1, true);


--
-- Name: fair_badge__order_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.fair_badge__order_seq', 1, true);


--
-- Name: fair_trader__order_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.fair_trader__order_seq', 1, true);


--
-- Name: trax_job_position_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.trax_job_position_seq', 14, true);


--
-- Name: club_farewell club_farewell__order_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_farewell
    ADD CONSTRAINT club_farewell__order_key UNIQUE (_order);


--
-- Name: club_farewell club_farewell_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_farewell
    ADD CONSTRAINT club_farewell_pkey PRIMARY KEY (id);


--
-- Name: club_member club_member__order_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_member
    ADD CONSTRAINT club_member__order_key UNIQUE (_order);


--
-- Name: club_member club_member_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_member
    ADD CONSTRAINT club_member_pkey PRIMARY KEY (id);


--
-- Name: club_payment club_payment__order_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_payment
    ADD CONSTRAINT club_payment__order_key UNIQUE (_order);


--
-- Name: club_payment club_payment_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_payment
    ADD CONSTRAINT club_payment_pkey PRIMARY KEY (id);


--
-- Name: club_receipt club_receipt__order_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_receipt
    ADD CONSTRAINT club_receipt__order_key UNIQUE (_order);


--
-- Name: club_receipt club_receipt_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_receipt
    ADD CONSTRAINT club_receipt_pkey PRIMARY KEY (id);


--
-- Name: effect_claim effect_claim_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.effect_claim
    ADD CONSTRAINT effect_claim_pkey PRIMARY KEY (key);


--
-- Name: fair_badge fair_badge__order_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fair_badge
    ADD CONSTRAINT fair_badge__order_key UNIQUE (_order);


--
-- Name: fair_badge fair_badge_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fair_badge
    ADD CONSTRAINT fair_badge_pkey PRIMARY KEY (id);


--
-- Name: fair_trader fair_trader__order_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fair_trader
    ADD CONSTRAINT fair_trader__order_key UNIQUE (_order);


--
-- Name: fair_trader fair_trader_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fair_trader
    ADD CONSTRAINT fair_trader_pkey PRIMARY KEY (id);


--
-- Name: snapshot_draft snapshot_draft_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.snapshot_draft
    ADD CONSTRAINT snapshot_draft_pkey PRIMARY KEY (owner, machine, id);


--
-- Name: trax_effect trax_effect_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_effect
    ADD CONSTRAINT trax_effect_pkey PRIMARY KEY (system, shape);


--
-- Name: trax_file trax_file_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_file
    ADD CONSTRAINT trax_file_pkey PRIMARY KEY (id);


--
-- Name: trax_history trax_history_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_history
    ADD CONSTRAINT trax_history_pkey PRIMARY KEY (owner, machine, id, revision);


--
-- Name: trax_job trax_job_id_key; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_job
    ADD CONSTRAINT trax_job_id_key UNIQUE (id);


--
-- Name: trax_job trax_job_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_job
    ADD CONSTRAINT trax_job_pkey PRIMARY KEY ("position");


--
-- Name: trax_job_record trax_job_record_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_job_record
    ADD CONSTRAINT trax_job_record_pkey PRIMARY KEY (job, record);


--
-- Name: trax_machine trax_machine_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_machine
    ADD CONSTRAINT trax_machine_pkey PRIMARY KEY (schema_hash);


--
-- Name: trax_member trax_member_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_member
    ADD CONSTRAINT trax_member_pkey PRIMARY KEY (system, rule, subject);


--
-- Name: trax_migration trax_migration_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_migration
    ADD CONSTRAINT trax_migration_pkey PRIMARY KEY (package, name);


--
-- Name: trax_never trax_never_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_never
    ADD CONSTRAINT trax_never_pkey PRIMARY KEY (system, digest);


--
-- Name: trax_reading trax_reading_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_reading
    ADD CONSTRAINT trax_reading_pkey PRIMARY KEY (claim, question);


--
-- Name: trax_shape trax_shape_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_shape
    ADD CONSTRAINT trax_shape_pkey PRIMARY KEY (name);


--
-- Name: trax_system trax_system_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_system
    ADD CONSTRAINT trax_system_pkey PRIMARY KEY (name);


--
-- Name: club_farewell_a692375f; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX club_farewell_a692375f ON public.club_farewell USING btree (member);


--
-- Name: club_member_94cac87e; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX club_member_94cac87e ON public.club_member USING btree (until);


--
-- Name: club_payment_e4d60fad; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX club_payment_e4d60fad ON public.club_payment USING btree (member);


--
-- Name: club_receipt_5e099834; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX club_receipt_5e099834 ON public.club_receipt USING btree (payment);


--
-- Name: effect_claim_owner; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX effect_claim_owner ON public.effect_claim USING btree (owner) WHERE (owner IS NOT NULL);


--
-- Name: effect_claim_unsettled; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX effect_claim_unsettled ON public.effect_claim USING btree (key) WHERE (settled_at IS NULL);


--
-- Name: fair_badge_7d2dbf03; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX fair_badge_7d2dbf03 ON public.fair_badge USING btree (trader);


--
-- Name: fair_trader_8e5e5abd; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX fair_trader_8e5e5abd ON public.fair_trader USING btree (retired, until);


--
-- Name: snapshot_draft_state; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX snapshot_draft_state ON public.snapshot_draft USING btree (machine, state, owner, id);


--
-- Name: trax_file_draft; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX trax_file_draft ON public.trax_file USING btree (owner, machine, draft);


--
-- Name: trax_history_actor; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX trax_history_actor ON public.trax_history USING btree (actor) WHERE (actor <> owner);


--
-- Name: trax_job_due; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX trax_job_due ON public.trax_job USING btree (queue, due_at, "position");


--
-- Name: trax_job_record_record; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX trax_job_record_record ON public.trax_job_record USING btree (record);


--
-- Name: trax_job_tried; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX trax_job_tried ON public.trax_job USING btree (queue) WHERE (attempts > 0);


--
-- Name: club_farewell club_farewell_member_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_farewell
    ADD CONSTRAINT club_farewell_member_fkey FOREIGN KEY (member) REFERENCES public.club_member(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: club_payment club_payment_member_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_payment
    ADD CONSTRAINT club_payment_member_fkey FOREIGN KEY (member) REFERENCES public.club_member(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: club_receipt club_receipt_payment_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.club_receipt
    ADD CONSTRAINT club_receipt_payment_fkey FOREIGN KEY (payment) REFERENCES public.club_payment(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: fair_badge fair_badge_trader_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.fair_badge
    ADD CONSTRAINT fair_badge_trader_fkey FOREIGN KEY (trader) REFERENCES public.fair_trader(id) DEFERRABLE INITIALLY DEFERRED;


--
-- Name: trax_job_record trax_job_record_job_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_job_record
    ADD CONSTRAINT trax_job_record_job_fkey FOREIGN KEY (job) REFERENCES public.trax_job(id) ON DELETE CASCADE;


--
-- Name: trax_reading trax_reading_claim_fkey; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.trax_reading
    ADD CONSTRAINT trax_reading_claim_fkey FOREIGN KEY (claim) REFERENCES public.effect_claim(key) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--

\unrestrict k1cBz6Lv94YR7WsTtrVbFaKaiThfTl6VqLuRxfiL1o5QfB4aNvjOjqklj6eLGj2

