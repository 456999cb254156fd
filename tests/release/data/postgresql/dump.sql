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
CREATE TABLE public.alembic_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.baselines (
    repository_id bigint NOT NULL,
    commit text NOT NULL,
    suite text NOT NULL,
    variant text NOT NULL,
    device_key text NOT NULL,
    results text NOT NULL,
    at double precision NOT NULL
);
CREATE TABLE public.blockers (
    repository_id bigint NOT NULL,
    key text NOT NULL,
    status text NOT NULL,
    answered_by text NOT NULL,
    checked_at double precision NOT NULL,
    tried_at double precision NOT NULL,
    close_seen boolean NOT NULL,
    notice_digest text NOT NULL
);
CREATE TABLE public.commands (
    id bigint NOT NULL,
    origin text NOT NULL,
    kind text NOT NULL,
    repository_id bigint NOT NULL,
    subject text NOT NULL,
    author text NOT NULL,
    name text NOT NULL,
    arguments text NOT NULL,
    written_at double precision NOT NULL,
    reply text NOT NULL,
    answered boolean NOT NULL,
    comment_id bigint,
    head_sha text,
    accepted boolean
);
CREATE SEQUENCE public.commands_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.commands_id_seq OWNED BY public.commands.id;
CREATE TABLE public.devices (
    runner_id bigint NOT NULL,
    device_id text NOT NULL,
    device text NOT NULL,
    sandboxed boolean NOT NULL,
    seen_at double precision NOT NULL,
    version_since double precision NOT NULL,
    sickness text,
    previous_version text
);
CREATE TABLE public.disabled_counts (
    repository_id bigint NOT NULL,
    at double precision NOT NULL,
    disabled integer NOT NULL
);
CREATE TABLE public.dispatches (
    id bigint NOT NULL,
    repository_id bigint NOT NULL,
    job_id bigint NOT NULL,
    job_attempts integer NOT NULL,
    sent boolean NOT NULL,
    open boolean NOT NULL,
    workflow_run_id bigint,
    runner_id bigint
);
CREATE SEQUENCE public.dispatches_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dispatches_id_seq OWNED BY public.dispatches.id;
CREATE TABLE public.github_writes (
    id bigint NOT NULL,
    installation_id bigint NOT NULL,
    at double precision NOT NULL
);
CREATE SEQUENCE public.github_writes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.github_writes_id_seq OWNED BY public.github_writes.id;
CREATE TABLE public.grants (
    runner_id bigint NOT NULL,
    full_name text NOT NULL,
    repository_id bigint
);
CREATE TABLE public.histories (
    repository_id bigint NOT NULL,
    suite text NOT NULL,
    device text NOT NULL,
    variant text NOT NULL,
    history text NOT NULL
);
CREATE TABLE public.inbox (
    id bigint NOT NULL,
    delivery text NOT NULL,
    event text NOT NULL,
    body bytea NOT NULL,
    received_at double precision NOT NULL,
    state text NOT NULL,
    error text
);
CREATE SEQUENCE public.inbox_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inbox_id_seq OWNED BY public.inbox.id;
CREATE TABLE public.issue_news (
    key text NOT NULL,
    at double precision NOT NULL,
    closed boolean NOT NULL
);
CREATE TABLE public.jobs (
    id bigint NOT NULL,
    run_id bigint NOT NULL,
    repository_id bigint NOT NULL,
    state text NOT NULL,
    match text NOT NULL,
    trusted boolean NOT NULL,
    idle boolean NOT NULL,
    live boolean NOT NULL,
    queued_at double precision NOT NULL,
    turn double precision NOT NULL,
    rank double precision NOT NULL,
    not_before double precision NOT NULL,
    attempts integer NOT NULL,
    sequence integer NOT NULL,
    fingerprint text NOT NULL,
    has_logs boolean NOT NULL,
    by_workflow boolean NOT NULL,
    reused_from text,
    deadline double precision,
    lease text,
    lease_until double precision,
    runner_id bigint,
    device_id text,
    device text,
    started_at double precision,
    ended_at double precision,
    rule text NOT NULL,
    spec text NOT NULL,
    report text NOT NULL
);
CREATE SEQUENCE public.jobs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.jobs_id_seq OWNED BY public.jobs.id;
CREATE TABLE public.markers (
    repository_id bigint NOT NULL,
    key text NOT NULL,
    marker text NOT NULL,
    blob text NOT NULL,
    first_seen double precision NOT NULL,
    changed_at double precision NOT NULL,
    statuses text NOT NULL,
    stage text NOT NULL,
    finding text NOT NULL,
    cleared_at double precision
);
CREATE TABLE public.merge_groups (
    repository_id bigint NOT NULL,
    head_sha text NOT NULL,
    head_ref text NOT NULL,
    base_ref text NOT NULL,
    destroyed boolean NOT NULL
);
CREATE TABLE public.offers (
    repository_id bigint NOT NULL,
    key text NOT NULL,
    digest text NOT NULL,
    commits text NOT NULL,
    declined boolean NOT NULL,
    number bigint
);
CREATE TABLE public.probes (
    repository_id bigint NOT NULL,
    marker_key text NOT NULL,
    place text NOT NULL,
    cell text NOT NULL,
    result text NOT NULL,
    head_sha text NOT NULL,
    as_of double precision NOT NULL,
    asked_at double precision NOT NULL,
    ended_at double precision NOT NULL,
    device text
);
CREATE TABLE public.pulls (
    repository_id bigint NOT NULL,
    number bigint NOT NULL,
    title text NOT NULL,
    author text NOT NULL,
    open boolean NOT NULL,
    draft boolean NOT NULL,
    urgency text NOT NULL,
    settled text NOT NULL,
    label_choices text NOT NULL,
    last_label_event bigint NOT NULL
);
CREATE TABLE public.report_pieces (
    job_id bigint NOT NULL,
    sequence integer NOT NULL,
    piece text NOT NULL
);
CREATE TABLE public.repositories (
    id bigint NOT NULL,
    installation_id bigint NOT NULL,
    full_name text NOT NULL,
    private boolean NOT NULL,
    default_branch text NOT NULL,
    clone_url text NOT NULL,
    html_url text NOT NULL,
    active boolean NOT NULL
);
CREATE TABLE public.runners (
    id bigint NOT NULL,
    name text NOT NULL,
    token_hash text NOT NULL,
    revoked boolean NOT NULL,
    created_at double precision NOT NULL,
    job_id bigint
);
CREATE SEQUENCE public.runners_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runners_id_seq OWNED BY public.runners.id;
CREATE TABLE public.runs (
    id bigint NOT NULL,
    kind text NOT NULL,
    repository_id bigint NOT NULL,
    subject text NOT NULL,
    head_sha text NOT NULL,
    base_ref text NOT NULL,
    created_at double precision NOT NULL,
    config text NOT NULL,
    plan text NOT NULL,
    current boolean NOT NULL,
    started boolean NOT NULL,
    paused boolean NOT NULL,
    round integer NOT NULL,
    headline text NOT NULL,
    check_open boolean NOT NULL,
    claims_fix boolean NOT NULL,
    base_sha text,
    obstacle text,
    approved_by text,
    override text,
    conclusion text,
    decided_at double precision,
    notes text
);
CREATE SEQUENCE public.runs_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.runs_id_seq OWNED BY public.runs.id;
CREATE TABLE public.tasks (
    kind text NOT NULL,
    repository_id bigint NOT NULL,
    subject text NOT NULL,
    failures integer NOT NULL,
    set_aside boolean NOT NULL,
    due_at double precision,
    locked_by text,
    locked_until double precision,
    error text
);
CREATE TABLE public.trackers (
    repository_id bigint NOT NULL,
    repo text NOT NULL,
    head_sha text NOT NULL,
    config text NOT NULL,
    left_out text NOT NULL,
    issue_digest text NOT NULL,
    issue_written_at double precision NOT NULL,
    issue_number bigint
);
ALTER TABLE ONLY public.commands ALTER COLUMN id SET DEFAULT nextval('public.commands_id_seq'::regclass);
ALTER TABLE ONLY public.dispatches ALTER COLUMN id SET DEFAULT nextval('public.dispatches_id_seq'::regclass);
ALTER TABLE ONLY public.github_writes ALTER COLUMN id SET DEFAULT nextval('public.github_writes_id_seq'::regclass);
ALTER TABLE ONLY public.inbox ALTER COLUMN id SET DEFAULT nextval('public.inbox_id_seq'::regclass);
ALTER TABLE ONLY public.jobs ALTER COLUMN id SET DEFAULT nextval('public.jobs_id_seq'::regclass);
ALTER TABLE ONLY public.runners ALTER COLUMN id SET DEFAULT nextval('public.runners_id_seq'::regclass);
ALTER TABLE ONLY public.runs ALTER COLUMN id SET DEFAULT nextval('public.runs_id_seq'::regclass);
INSERT INTO public.alembic_version VALUES ('0001');
INSERT INTO public.baselines VALUES (324, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', 'unit', 'default', 'b7efa15731a536c7d53c157348fb334b691479d125cbaa606e7249f499dd3a8a', '[{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.019521008999959122,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.02012696299993877,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.0034128879999570927,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_b.py::test_lost","status":"passed","seconds":0.0019933710000259452},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.001728315999912411},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0015774029999420236},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0009124480000082258}]', 1798280457.476692);
INSERT INTO public.blockers VALUES (324, 'acme/kernels#1', '{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/1","trail":["acme/kernels#1"]}', 'acme/kernels#1', 1798280433.950795, 1798280433.950795, true, 'e4a55b3fd01401d98841');
INSERT INTO public.blockers VALUES (324, 'acme/kernels#2', '{"blocker":"acme/kernels#2","state":"completed","title":"[[second blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/2","trail":["acme/kernels#2"]}', 'acme/kernels#2', 1798280457.986762, 1798280457.986762, true, 'd81004d7ca1cc7ec9685');
INSERT INTO public.blockers VALUES (324, 'acme/kernels#3', '{"blocker":"acme/kernels#3","state":"completed","title":"[[third blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/3","trail":["acme/kernels#3"]}', 'acme/kernels#3', 1798280458.3468478, 1798280458.3468478, true, '60dd1e1ea5fa141120d2');
INSERT INTO public.commands VALUES (1, 'comment 363 0', 'pull', 324, '5', 'maintainer', 'retest', 'repeat=2', 1798280439.4613845, '', true, 363, NULL, true);
INSERT INTO public.commands VALUES (2, 'comment 363 1', 'pull', 324, '5', 'maintainer', 'urgency', 'high', 1798280439.4613845, '', true, 363, NULL, true);
INSERT INTO public.commands VALUES (3, 'comment 378 0', 'pull', 324, '5', 'maintainer', 'probe', 'test=test_broken', 1798280441.6863256, '', true, 378, NULL, true);
INSERT INTO public.commands VALUES (4, 'comment 378 1', 'pull', 324, '5', 'maintainer', 'urgency', 'high', 1798280441.6863256, '', true, 378, NULL, true);
INSERT INTO public.commands VALUES (5, 'comment 467 0', 'pull', 324, '8', 'maintainer', 'override', '[[accepted risk]]', 1798280457.639982, '', true, 467, NULL, true);
INSERT INTO public.commands VALUES (6, 'comment 473 0', 'pull', 324, '8', 'maintainer', 'cancel', 'now please', 1798280457.8281705, '`/cancel`: `now` is not understood. It takes no arguments.', true, 473, NULL, false);
INSERT INTO public.commands VALUES (7, 'comment 522 0', 'pull', 324, '10', 'maintainer', 'probe', 'test=test_fixed', 1798280459.3699899, '', true, 522, NULL, true);
INSERT INTO public.commands VALUES (8, 'comment 546 0', 'pull', 324, '11', 'maintainer', 'ok-to-test', '8bd3d891ce19d26440d2552fc446fa76ed139ba4', 1798280460.0801115, '', true, 546, NULL, true);
INSERT INTO public.devices VALUES (1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', true, 1798280457.4671605, 1798280434.174557, NULL, NULL);
INSERT INTO public.devices VALUES (2, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', true, 1798280458.237655, 1798280458.237655, NULL, NULL);
INSERT INTO public.devices VALUES (3, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', true, 1798280458.9085517, 1798280458.8722565, NULL, NULL);
INSERT INTO public.devices VALUES (4, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', true, 1798280460.876125, 1798280460.876125, NULL, NULL);
INSERT INTO public.disabled_counts VALUES (324, 1798280433.7232864, 4);
INSERT INTO public.grants VALUES (1, 'acme/kernels', 324);
INSERT INTO public.grants VALUES (2, 'acme/kernels', 324);
INSERT INTO public.grants VALUES (3, 'acme/kernels', 324);
INSERT INTO public.grants VALUES (4, 'acme/kernels', 324);
INSERT INTO public.histories VALUES (324, 'unit', 'cpu', 'default', '{"setup_seconds":1.9412503031602455,"tests":{"tests/test_a.py::test_one":{"path":"tests/test_a.py","seconds":0.002,"results":"2:passed 2:passed 3:passed 4:passed 5:passed 6:passed 7:passed"},"tests/test_a.py::test_two":{"path":"tests/test_a.py","seconds":0.039,"results":"2:passed 2:passed 3:passed 4:failed 5:failed 6:passed 7:failed"},"tests/test_c.py::test_known":{"path":"tests/test_c.py","seconds":0.02,"results":"5:failed 6:failed","failing_on_base":true},"tests/test_off.py::test_fixed":{"path":"tests/test_off.py","seconds":0.001,"results":"6:passed"},"tests/test_off.py::test_broken":{"path":"tests/test_off.py","results":"6:disabled"},"tests/test_off.py::test_leased":{"path":"tests/test_off.py","results":"6:disabled"},"tests/test_off.py::test_queued":{"path":"tests/test_off.py","results":"6:disabled"},"tests/test_off.py::test_added":{"path":"tests/test_off.py","results":"6:disabled"}}}');
INSERT INTO public.inbox VALUES (1, 'acb0e65e-1d07-4a11-8df2-7d26bfc705d4', 'issues', '\x', 1798280433.8173676, 'done', NULL);
INSERT INTO public.inbox VALUES (2, '4c6818bc-7570-4ee1-b3fb-e7a36b2d0b55', 'issues', '\x', 1798280433.920925, 'done', NULL);
INSERT INTO public.inbox VALUES (3, '70771935-8b44-43a4-b23f-3e1ebab86acb', 'issue_comment', '\x', 1798280434.002894, 'done', NULL);
INSERT INTO public.inbox VALUES (4, '319cc758-843a-4c10-a3cd-959c0d63f450', 'issues', '\x', 1798280434.018972, 'done', NULL);
INSERT INTO public.inbox VALUES (5, '36a315aa-25d0-493f-8e17-8554fd14d1f3', 'issues', '\x', 1798280434.2684195, 'done', NULL);
INSERT INTO public.inbox VALUES (6, '7129705c-d1dd-4d42-b597-b5074a603b0e', 'issues', '\x', 1798280437.234644, 'done', NULL);
INSERT INTO public.inbox VALUES (7, '6fdc018f-e2a3-499a-86ec-6b59216788ff', 'push', '\x', 1798280437.4162486, 'done', NULL);
INSERT INTO public.inbox VALUES (8, '5af6ee2e-697f-459f-8043-f427cbdb4459', 'check_suite', '\x', 1798280437.4291692, 'done', NULL);
INSERT INTO public.inbox VALUES (9, '96208be5-1e58-4450-b36c-2d510bd5f037', 'pull_request', '\x', 1798280437.4548292, 'done', NULL);
INSERT INTO public.inbox VALUES (10, '58dab0f8-432e-467e-87a2-458da38fc49d', 'check_run', '\x', 1798280437.6300747, 'done', NULL);
INSERT INTO public.inbox VALUES (11, '76428a51-ab91-4429-b619-0e1565acd31d', 'issue_comment', '\x', 1798280437.6487348, 'done', NULL);
INSERT INTO public.inbox VALUES (12, 'bb2d0fa8-7a94-489e-8292-1636c5c92374', 'pull_request', '\x', 1798280437.6656916, 'done', NULL);
INSERT INTO public.inbox VALUES (13, 'a9a81b3f-2821-493d-819f-8fcf899a40f9', 'pull_request', '\x', 1798280437.6810043, 'done', NULL);
INSERT INTO public.inbox VALUES (14, '8f48d1f2-72cd-4297-adcf-c20c9c380785', 'issue_comment', '\x', 1798280439.3506765, 'done', NULL);
INSERT INTO public.inbox VALUES (15, 'ae6b3c5a-9d42-40e1-9b99-2e5c738612da', 'check_run', '\x', 1798280439.3679965, 'done', NULL);
INSERT INTO public.inbox VALUES (16, 'a7d46a08-f643-4851-a81b-ee56bc8d3d38', 'check_suite', '\x', 1798280439.380679, 'done', NULL);
INSERT INTO public.inbox VALUES (17, '860e8c4a-3f08-4b40-8646-e0da809757e8', 'issue_comment', '\x', 1798280439.4613845, 'done', NULL);
INSERT INTO public.inbox VALUES (18, '75c81c62-2192-4833-81dc-c38064d99b9c', 'check_run', '\x', 1798280439.5696437, 'done', NULL);
INSERT INTO public.inbox VALUES (19, 'a5bf0480-6761-4682-8cfe-8d0c5f39438e', 'issue_comment', '\x', 1798280439.5865884, 'done', NULL);
INSERT INTO public.inbox VALUES (20, '4c481b1e-af6f-4cf0-b399-802d2606bdf7', 'pull_request', '\x', 1798280439.6009824, 'done', NULL);
INSERT INTO public.inbox VALUES (21, '63794000-8351-4ff4-a573-e018d373ae93', 'pull_request', '\x', 1798280439.6139612, 'done', NULL);
INSERT INTO public.inbox VALUES (22, '004ab80f-d2cd-4787-a1da-a899b74fd776', 'issue_comment', '\x', 1798280441.634421, 'done', NULL);
INSERT INTO public.inbox VALUES (23, 'af066ab6-5a7b-4939-8c72-ebb98f533095', 'check_run', '\x', 1798280441.649715, 'done', NULL);
INSERT INTO public.inbox VALUES (24, 'fb793f08-dc36-488e-8b9c-896cb703ac00', 'check_suite', '\x', 1798280441.659848, 'done', NULL);
INSERT INTO public.inbox VALUES (25, '2a57d697-9a0e-450f-86c7-889a74ea257c', 'issue_comment', '\x', 1798280441.6863256, 'done', NULL);
INSERT INTO public.inbox VALUES (26, 'a6be748e-ce3d-4441-a6e0-aade4739fdb2', 'check_run', '\x', 1798280441.7725875, 'done', NULL);
INSERT INTO public.inbox VALUES (27, 'bf8645a8-6c1c-4668-b4ec-92118ea39b6c', 'check_suite', '\x', 1798280441.789304, 'done', NULL);
INSERT INTO public.inbox VALUES (28, '2b83892d-9996-4729-af2e-c08bef56b909', 'issue_comment', '\x', 1798280441.7987168, 'done', NULL);
INSERT INTO public.inbox VALUES (29, '330d235f-f4dc-4bfd-8b7d-11dea8c93349', 'check_run', '\x', 1798280443.813412, 'done', NULL);
INSERT INTO public.inbox VALUES (30, '027abdbb-e578-49ed-942b-b8396cdbcd59', 'check_suite', '\x', 1798280443.8242123, 'done', NULL);
INSERT INTO public.inbox VALUES (31, 'a154e050-4007-4030-8107-438bf0b16e7b', 'issue_comment', '\x', 1798280443.83234, 'done', NULL);
INSERT INTO public.inbox VALUES (32, 'bd3536fb-217c-4c56-b8b0-c5e8345872ac', 'push', '\x', 1798280443.8823075, 'done', NULL);
INSERT INTO public.inbox VALUES (33, 'f9268ac4-6a28-4164-813e-9701bdab871e', 'check_suite', '\x', 1798280443.8907685, 'done', NULL);
INSERT INTO public.inbox VALUES (37, '484367c2-904b-42c7-b1cd-c389816defd7', 'check_suite', '\x', 1798280445.9032516, 'done', NULL);
INSERT INTO public.inbox VALUES (38, '8b098989-505f-4edb-83d7-77efbef59fec', 'push', '\x', 1798280446.084529, 'done', NULL);
INSERT INTO public.inbox VALUES (40, 'fe3769df-3dd5-4ad0-894d-c7481a5f4b5d', 'pull_request', '\x', 1798280446.126406, 'done', NULL);
INSERT INTO public.inbox VALUES (42, 'fafa3bc0-8937-44ba-a1f4-eb5f0f6b638c', 'issue_comment', '\x', 1798280446.3206892, 'done', NULL);
INSERT INTO public.inbox VALUES (43, '3d49a4ae-42c8-4af1-9eec-32e199c28de2', 'pull_request', '\x', 1798280446.3300793, 'done', NULL);
INSERT INTO public.inbox VALUES (44, 'ec2e6988-e430-4592-a0e2-a237c383c8ee', 'pull_request', '\x', 1798280446.3470058, 'done', NULL);
INSERT INTO public.inbox VALUES (45, 'd66959f8-167d-4ffd-ba70-e3ea79d473a4', 'issue_comment', '\x', 1798280449.0427454, 'done', NULL);
INSERT INTO public.inbox VALUES (46, 'd68be147-25ba-4781-b3c2-a397a297b3e7', 'check_run', '\x', 1798280449.0625274, 'done', NULL);
INSERT INTO public.inbox VALUES (47, 'e47e55cd-e9c2-4842-a631-49cb463fb9f4', 'check_suite', '\x', 1798280449.0782092, 'done', NULL);
INSERT INTO public.inbox VALUES (50, '1ab8d198-88c6-4961-b826-5363cae40916', 'pull_request', '\x', 1798280449.2964745, 'done', NULL);
INSERT INTO public.inbox VALUES (51, '50aa61a0-4cd3-4727-bbea-46b9fbd45b62', 'check_run', '\x', 1798280449.5202491, 'done', NULL);
INSERT INTO public.inbox VALUES (52, 'dc34f221-fc34-4c8f-8f98-d1ff13a229e9', 'issue_comment', '\x', 1798280449.539982, 'done', NULL);
INSERT INTO public.inbox VALUES (55, 'c8286ac4-2227-4f07-877e-c6b5f5bd97d1', 'check_suite', '\x', 1798280452.5032415, 'done', NULL);
INSERT INTO public.inbox VALUES (56, 'bab844e7-1ac9-48f0-a04b-296f4ab3debb', 'push', '\x', 1798280452.6318367, 'done', NULL);
INSERT INTO public.inbox VALUES (59, 'dc00b146-7878-46ba-a2f7-f91f54d862b7', 'check_run', '\x', 1798280452.8274648, 'done', NULL);
INSERT INTO public.inbox VALUES (62, '22f7f6aa-5963-450e-a50d-79820ac7eb85', 'pull_request', '\x', 1798280452.8598497, 'done', NULL);
INSERT INTO public.inbox VALUES (65, '61fea6aa-7fd8-460a-a63d-de60f0762e5b', 'issue_comment', '\x', 1798280454.8621604, 'done', NULL);
INSERT INTO public.inbox VALUES (66, '0b2e2d5d-c576-4b9f-bd91-4ca257f1ca8f', 'check_run', '\x', 1798280454.877267, 'done', NULL);
INSERT INTO public.inbox VALUES (69, '8f799574-43fd-4970-ac50-2abdfadc96b9', 'check_suite', '\x', 1798280455.0154088, 'done', NULL);
INSERT INTO public.inbox VALUES (70, 'a462015d-773b-427d-998c-a6cc359cef6c', 'pull_request', '\x', 1798280455.0310848, 'done', NULL);
INSERT INTO public.inbox VALUES (71, '824ab87d-3074-4151-ba20-e8e505527a2e', 'check_run', '\x', 1798280455.1604328, 'done', NULL);
INSERT INTO public.inbox VALUES (72, 'cea245db-c950-4873-a0fa-54fdd649b05d', 'issue_comment', '\x', 1798280455.172698, 'done', NULL);
INSERT INTO public.inbox VALUES (73, '136dcd37-70ef-46f5-a3a1-d4ec86667f3a', 'pull_request', '\x', 1798280455.1816235, 'done', NULL);
INSERT INTO public.inbox VALUES (74, '87fbce2e-cc83-445a-8e41-050efd645885', 'pull_request', '\x', 1798280455.1935887, 'done', NULL);
INSERT INTO public.inbox VALUES (77, '1dc303eb-3a60-4c7f-99c8-d7e0ace14f91', 'check_suite', '\x', 1798280457.5651846, 'done', NULL);
INSERT INTO public.inbox VALUES (80, '2daa50bd-e9c5-42c1-8d2d-00f5a2143032', 'check_run', '\x', 1798280457.7375548, 'done', NULL);
INSERT INTO public.inbox VALUES (81, '46950a02-a200-4de0-b516-3d8eaa09d7ce', 'check_suite', '\x', 1798280457.750779, 'done', NULL);
INSERT INTO public.inbox VALUES (82, '11e57d5e-83fe-4afd-a71b-21d5e814b34a', 'issue_comment', '\x', 1798280457.8281705, 'done', NULL);
INSERT INTO public.inbox VALUES (85, 'c6a1f1f9-5196-42d0-b6b4-86acdccac7f9', 'issue_comment', '\x', 1798280458.0729167, 'done', NULL);
INSERT INTO public.inbox VALUES (86, 'd92ec44a-d3dc-427f-a5b6-2c01ebbb480a', 'issues', '\x', 1798280458.1069138, 'done', NULL);
INSERT INTO public.inbox VALUES (87, '6d1f9eac-8baa-480d-a481-e8034237908e', 'issue_comment', '\x', 1798280458.1288986, 'done', NULL);
INSERT INTO public.inbox VALUES (88, '1186962a-5de5-4843-b930-a4506873c6b1', 'check_run', '\x', 1798280458.1463265, 'done', NULL);
INSERT INTO public.inbox VALUES (89, 'fcfbadc8-e257-4c82-8fd7-c2962e7f4ee1', 'check_suite', '\x', 1798280458.1600091, 'done', NULL);
INSERT INTO public.inbox VALUES (95, '4e403c1a-57a5-4d2e-b646-4e786ee8d9eb', 'issue_comment', '\x', 1798280458.5269566, 'done', NULL);
INSERT INTO public.inbox VALUES (96, '0f49a7bb-ae79-4b2a-a9a5-ff309808f30d', 'check_run', '\x', 1798280458.5463154, 'done', NULL);
INSERT INTO public.inbox VALUES (100, '22e5d96f-23d2-42d7-8986-f523d2fe7000', 'pull_request', '\x', 1798280458.731607, 'done', NULL);
INSERT INTO public.inbox VALUES (101, '5a9a9e09-53fe-48f8-8be1-4949c61eb7c5', 'pull_request', '\x', 1798280458.744629, 'done', NULL);
INSERT INTO public.inbox VALUES (105, '36a357b0-1f26-4225-a553-63e155c78eca', 'check_run', '\x', 1798280459.20323, 'done', NULL);
INSERT INTO public.inbox VALUES (110, 'b6980a97-cd14-48f4-b984-f32be7c36b60', 'issue_comment', '\x', 1798280459.449522, 'done', NULL);
INSERT INTO public.inbox VALUES (113, '1db903e0-95f1-4811-9f39-0e57840cbd54', 'pull_request', '\x', 1798280459.8641791, 'done', NULL);
INSERT INTO public.inbox VALUES (34, 'b8f5c940-5173-47fc-ae00-a153995600a7', 'merge_group', '\x', 1798280443.8971763, 'done', NULL);
INSERT INTO public.inbox VALUES (35, 'a72ea6ed-06b0-428d-85c3-61f801054684', 'check_run', '\x', 1798280444.054382, 'done', NULL);
INSERT INTO public.inbox VALUES (36, 'f6fccdf9-26ef-4df8-82bb-21f0394b3b41', 'check_run', '\x', 1798280445.891567, 'done', NULL);
INSERT INTO public.inbox VALUES (39, '8392aac4-4881-4b55-b920-0bf4ee5f4c57', 'check_suite', '\x', 1798280446.0992973, 'done', NULL);
INSERT INTO public.inbox VALUES (41, '3c492748-c352-4165-9952-b3fc780f5783', 'check_run', '\x', 1798280446.3002331, 'done', NULL);
INSERT INTO public.inbox VALUES (49, '5c1808bb-fdd4-4c12-9584-4d4329e59883', 'check_suite', '\x', 1798280449.278627, 'done', NULL);
INSERT INTO public.inbox VALUES (53, 'd5483c58-364b-4d3c-8efb-14eb1d002ca0', 'issue_comment', '\x', 1798280452.4804778, 'done', NULL);
INSERT INTO public.inbox VALUES (57, 'f12c51d0-c323-4e73-94be-5ac82c57a84b', 'check_suite', '\x', 1798280452.6475563, 'done', NULL);
INSERT INTO public.inbox VALUES (60, 'c0fc1394-3da5-40d4-a659-106241cd61e9', 'issue_comment', '\x', 1798280452.8398094, 'done', NULL);
INSERT INTO public.inbox VALUES (63, '4b51711a-b9e7-4075-817a-2d0367aeb41e', 'pull_request', '\x', 1798280452.8720853, 'done', NULL);
INSERT INTO public.inbox VALUES (64, '2fc9537d-f475-4546-a895-753512e9cfda', 'pull_request', '\x', 1798280452.8828616, 'done', NULL);
INSERT INTO public.inbox VALUES (68, 'bc2c2922-4fa3-4ca5-ae54-8fdd8dfae76a', 'push', '\x', 1798280455.0021844, 'done', NULL);
INSERT INTO public.inbox VALUES (75, 'f3137378-b364-45ed-96b8-e1c5cb4fd873', 'issue_comment', '\x', 1798280457.5359254, 'done', NULL);
INSERT INTO public.inbox VALUES (83, 'd697662b-fc9a-4f29-af5a-3297fbe8d256', 'issue_comment', '\x', 1798280457.8887012, 'done', NULL);
INSERT INTO public.inbox VALUES (104, '889c5a13-ea92-4f22-9bb1-afaf7998e486', 'pull_request', '\x', 1798280459.0576956, 'done', NULL);
INSERT INTO public.inbox VALUES (106, '174e2b33-19b8-4bde-ab06-848fdb8c6e5e', 'issue_comment', '\x', 1798280459.2181423, 'done', NULL);
INSERT INTO public.inbox VALUES (111, 'b8812285-d11a-4910-a7f0-a0372f438bd7', 'pull_request', '\x', 1798280459.6909597, 'done', NULL);
INSERT INTO public.inbox VALUES (126, '1168c748-5596-491f-9a1a-74e6ed4cb574', 'pull_request', '\x', 1798280460.6655529, 'done', NULL);
INSERT INTO public.inbox VALUES (127, 'f9da5321-4f85-448b-b934-0289ac2fe1fb', 'pull_request', '\x', 1798280460.681588, 'done', NULL);
INSERT INTO public.inbox VALUES (128, '949d6b8b-fce4-4540-bc17-d03168318c0d', 'check_run', '\x', 1798280460.699766, 'done', NULL);
INSERT INTO public.inbox VALUES (48, 'c9b24a5d-5a8b-4792-ab5d-3802838c2cc5', 'push', '\x', 1798280449.2680907, 'done', NULL);
INSERT INTO public.inbox VALUES (54, 'a58754a1-f840-4246-b8f2-8f96e66f7c48', 'check_run', '\x', 1798280452.4950047, 'done', NULL);
INSERT INTO public.inbox VALUES (58, '99aed576-dd5d-45f4-8454-b36f2a53e984', 'pull_request', '\x', 1798280452.6666415, 'done', NULL);
INSERT INTO public.inbox VALUES (61, '8ab195aa-46e5-4177-95ec-b1c832ad39e1', 'pull_request', '\x', 1798280452.849696, 'done', NULL);
INSERT INTO public.inbox VALUES (67, '2f88643a-e4fa-4e17-bec2-f7df709d77b1', 'check_suite', '\x', 1798280454.8847716, 'done', NULL);
INSERT INTO public.inbox VALUES (76, 'ba31fbc1-b8fb-4de7-bccf-982c4bf5b9d8', 'check_run', '\x', 1798280457.5539787, 'done', NULL);
INSERT INTO public.inbox VALUES (78, '2d392546-4c03-41c5-89fd-5eee2b1b6233', 'issue_comment', '\x', 1798280457.639982, 'done', NULL);
INSERT INTO public.inbox VALUES (79, '24a455e4-1716-46f3-9c8b-fd5f2bd5f49d', 'issue_comment', '\x', 1798280457.722384, 'done', NULL);
INSERT INTO public.inbox VALUES (84, 'bc57a933-6528-4c94-a519-6677b5690fcf', 'issues', '\x', 1798280457.9637024, 'done', NULL);
INSERT INTO public.inbox VALUES (90, 'a2bffd12-690a-44f0-8cd5-fd4a5e3007c5', 'issues', '\x', 1798280458.276972, 'done', NULL);
INSERT INTO public.inbox VALUES (93, '4a2070b8-a2cf-4d33-b128-941741d03a3c', 'issue_comment', '\x', 1798280458.4805086, 'done', NULL);
INSERT INTO public.inbox VALUES (94, 'd772cd99-3612-4c44-862d-f5470f0f3fb4', 'pull_request', '\x', 1798280458.4997542, 'done', NULL);
INSERT INTO public.inbox VALUES (99, 'adb7cd69-68e1-40df-a487-c40a262df565', 'issue_comment', '\x', 1798280458.7246165, 'done', NULL);
INSERT INTO public.inbox VALUES (109, 'ad999d52-9819-4dcc-bc92-e8dc59085945', 'issue_comment', '\x', 1798280459.3699899, 'done', NULL);
INSERT INTO public.inbox VALUES (119, 'ae3759ee-5ba0-4e1c-bfc9-7ac2a2c6baae', 'issue_comment', '\x', 1798280460.0801115, 'done', NULL);
INSERT INTO public.inbox VALUES (121, 'b05ac6cc-15c8-43e6-a2b7-609bbd027df0', 'issue_comment', '\x', 1798280460.1946697, 'done', NULL);
INSERT INTO public.inbox VALUES (123, '41ecbd98-bc87-4538-9555-c80c58631d27', 'pull_request', '\x', 1798280460.494257, 'done', NULL);
INSERT INTO public.inbox VALUES (125, 'e2edc875-6ee4-49b3-a3c5-1cbf810f9b76', 'pull_request', '\x', 1798280460.6520853, 'done', NULL);
INSERT INTO public.inbox VALUES (130, '4e35b21f-5814-44b1-aedc-b71cb12775d4', 'check_suite', '\x', 1798280460.7448807, 'done', NULL);
INSERT INTO public.inbox VALUES (91, 'ea6779d6-d844-47b7-b491-a018cb43d16a', 'push', '\x', 1798280458.4273114, 'done', NULL);
INSERT INTO public.inbox VALUES (92, 'dd70393a-cd03-46b2-8dc2-b1b754cf6add', 'check_suite', '\x', 1798280458.4571927, 'done', NULL);
INSERT INTO public.inbox VALUES (97, 'ce97edb1-9876-4afa-b28e-9ea6b7ef89ef', 'check_suite', '\x', 1798280458.5675824, 'done', NULL);
INSERT INTO public.inbox VALUES (98, '271ca941-498b-4b90-8d99-e8d62e3e6ddd', 'check_run', '\x', 1798280458.7084005, 'done', NULL);
INSERT INTO public.inbox VALUES (103, 'a78baa1b-1f5e-4435-8006-3f205362ae26', 'check_suite', '\x', 1798280459.034999, 'done', NULL);
INSERT INTO public.inbox VALUES (107, '094c5e15-d5d6-45ce-b394-0f406fa5686f', 'pull_request', '\x', 1798280459.2274992, 'done', NULL);
INSERT INTO public.inbox VALUES (108, 'f9870426-a7d2-4943-9e38-30e02379036a', 'pull_request', '\x', 1798280459.2422142, 'done', NULL);
INSERT INTO public.inbox VALUES (112, 'd6d659c5-1cb7-46bd-bb4e-5590cac2a855', 'issue_comment', '\x', 1798280459.8501668, 'done', NULL);
INSERT INTO public.inbox VALUES (120, 'ba4a7a05-9c0c-46f5-96a8-63bb00f439c8', 'check_run', '\x', 1798280460.175947, 'done', NULL);
INSERT INTO public.inbox VALUES (102, '4794ca6e-4836-4cdf-b3b2-221f963fe8fb', 'push', '\x', 1798280459.022212, 'done', NULL);
INSERT INTO public.inbox VALUES (114, '7921f52a-8838-4da3-afe8-b551495278c4', 'pull_request', '\x', 1798280459.87843, 'done', NULL);
INSERT INTO public.inbox VALUES (115, '46967f0d-c6c0-425a-a576-94def6f90530', 'pull_request', '\x', 1798280459.894401, 'done', NULL);
INSERT INTO public.inbox VALUES (116, 'e6488353-08be-4db6-ae6d-7a8398764051', 'check_run', '\x', 1798280459.9128714, 'done', NULL);
INSERT INTO public.inbox VALUES (117, '796f7cbe-351d-49c2-aa4b-92e422b96ed2', 'check_run', '\x', 1798280459.935944, 'done', NULL);
INSERT INTO public.inbox VALUES (118, 'cfd5f29a-0270-4db2-b3a7-9e2978a9e43d', 'check_suite', '\x', 1798280459.9491153, 'done', NULL);
INSERT INTO public.inbox VALUES (122, '1f0b8dad-22c3-4148-a6a3-96465e284f03', 'pull_request', '\x', 1798280460.205972, 'done', NULL);
INSERT INTO public.inbox VALUES (124, '1ca54bcc-7b38-4884-a5f1-b0704dcb0f28', 'issue_comment', '\x', 1798280460.6371918, 'done', NULL);
INSERT INTO public.inbox VALUES (129, '43c7bb96-9ad6-437c-96dc-c0f9538c5cb6', 'check_run', '\x', 1798280460.7222602, 'done', NULL);
INSERT INTO public.issue_news VALUES ('acme/kernels#1', 1798280433.920925, true);
INSERT INTO public.issue_news VALUES ('acme/kernels#2', 1798280457.9637024, true);
INSERT INTO public.issue_news VALUES ('acme/kernels#3', 1798280458.276972, true);
INSERT INTO public.jobs VALUES (1, 1, 324, 'done', '(cpu) && kind-99838b3e0c0cb8c8df27', true, true, true, 1798280434.2406585, 1798280434.2406585, 11798280434.240658, 0, 0, 3, '', true, false, NULL, NULL, 'f4aad771ecc08083ad35910d5e6ab173', 1798280497.1435642, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280434.2506466, 1798280437.1510427, '{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":14,"end":73}]},{"path":"tests/test_off.py","line":4,"end_line":4,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":96,"end":155}]}],"probe_runs":2}', '{"probes":[{"path":"tests/test_off.py","line":2,"test":"test_fixed","outcome":"passes","runs":2,"seconds":1.124436615000036},{"path":"tests/test_off.py","line":4,"test":"test_broken","outcome":"fails","runs":2,"failures":2,"seconds":1.1028519630000346,"message":"tests/test_off.py::test_broken: tests/test_off.py:4: assert False"}]}');
INSERT INTO public.jobs VALUES (2, 2, 324, 'done', 'cpu', true, false, false, 1798280437.5804353, 1798280437.5804353, 1798273237.5804353, 0, 0, 3, 'b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5', true, false, NULL, NULL, '6616075ee24ea40398581ea2ce6bd5bd', 1798280499.2817864, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280438.0152817, 1798280439.2898517, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0020990799999935916},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0015764610000132961}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}]}');
INSERT INTO public.jobs VALUES (4, 2, 324, 'done', '(cpu) && kind-99838b3e0c0cb8c8df27', true, true, true, 1798280441.7288816, 1798280441.7288816, 11798280441.728882, 0, 0, 2, '', true, false, NULL, 1798302041.7440753, 'b9c376b39b7ffe62600024a3c8ae73a2', 1798280503.7541304, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280442.0085542, 1798280443.7591045, '{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":4,"end_line":4,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":96,"end":155}]}],"probe_runs":2}', '{"probes":[{"path":"tests/test_off.py","line":4,"test":"test_broken","outcome":"fails","runs":2,"failures":2,"seconds":1.2012504140000146,"message":"tests/test_off.py::test_broken: tests/test_off.py:4: assert False"}]}');
INSERT INTO public.jobs VALUES (3, 2, 324, 'done', 'cpu', true, false, true, 1798280439.5195098, 1798280439.5195098, 1798251639.5195098, 0, 0, 4, 'b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5', true, false, NULL, NULL, '608a83a6681a824bf0fc0d81c5460754', 1798280501.5681932, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280439.9395967, 1798280441.5762231, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true,"repeat":2}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.002499888999977884},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0015325279999842678}],"reruns":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0016509299999825089},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0009375539999609828}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}]}');
INSERT INTO public.jobs VALUES (5, 3, 324, 'done', 'cpu', true, false, true, 1798280444.023873, 1798280444.023873, 1798251644.023873, 0, 0, 3, 'b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5', true, false, NULL, NULL, '248564477f97dcc703d1902e863460e3', 1798280505.8248043, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280444.2340803, 1798280445.8325305, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0021038280000311715},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0014682679999395987}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}]}');
INSERT INTO public.jobs VALUES (10, 8, 324, 'running', '(cpu) && kind-99838b3e0c0cb8c8df27', true, true, true, 1798280458.0471337, 1798280458.0471337, 11798280458.047134, 0, 0, 0, '', true, false, NULL, NULL, 'f71454ecb59f53861496d86742e94bc5', 1798280518.2538323, 2, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280458.2538323, NULL, '{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":6,"end_line":6,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":187,"end":246}]}],"probe_runs":2}', '{}');
INSERT INTO public.jobs VALUES (11, 8, 324, 'queued', '(cpu) && kind-99838b3e0c0cb8c8df27', true, true, true, 1798280458.4213252, 1798280758.4213252, 11798280758.421326, 0, 0, 0, '', true, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":8,"end_line":8,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":270,"end":329}]}],"probe_runs":2}', '{}');
INSERT INTO public.jobs VALUES (6, 4, 324, 'done', 'cpu', true, false, true, 1798280446.264329, 1798280446.264329, 1798273246.264329, 0, 0, 5, '8dd5ee5a607c9d0c19de1ec0739246f6dffb2bd12de99d25b2892cddc5d4e4e8', true, false, NULL, NULL, '2cf22bbd36a4a136c4a74ed315d633ab', 1798280508.892486, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280446.670379, 1798280448.8969774, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0012776519999988523},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.019498185999964335,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"reruns":[{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.02093656900001406,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0028889379999554876,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.00265348699997503,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"base_results":[{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.001728315999912411},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0015774029999420236},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0009124480000082258}]}');
INSERT INTO public.jobs VALUES (7, 5, 324, 'done', 'cpu', true, false, true, 1798280449.4613047, 1798280449.4613047, 1798273249.4613047, 0, 0, 5, '2c7d102e39680f3b92bd6384e5c0200903994de1c92a8d5a3fa7fbf34459072e', true, false, NULL, NULL, '44c811672a4a736b0318ec0d14e9893d', 1798280512.4184546, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280449.7823448, 1798280452.4237738, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py","tests/test_c.py"]},"compare":true}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.002005753999924309},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.021023732000003292,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.005602226000064547,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"}],"reruns":[{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.01963677599997027,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.005042938999963553,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.002292069999953128,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.0021337439999342678,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0019289099999468817,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.001965939999990951,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1}],"base_results":[{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.001728315999912411},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0015774029999420236},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0009124480000082258},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.019521008999959122,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.02012696299993877,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.0034128879999570927,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"}]}');
INSERT INTO public.jobs VALUES (8, 6, 324, 'done', 'cpu', true, false, true, 1798280452.7935503, 1798280452.7935503, 1798273252.7935503, 0, 0, 3, 'fa4a1761b19730635fe60d988a5ad0dbea1011b81efcacddf4b620f178338979', true, false, NULL, NULL, 'a3b8307f5b50fe25607c7e8cd9a43686', 1798280514.7936645, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280453.144157, 1798280454.7999296, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"everything":true},"compare":true,"reenabled":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]"}]}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1},{"id":"tests/test_off.py::test_fixed","path":"tests/test_off.py","line":2},{"id":"tests/test_off.py::test_broken","path":"tests/test_off.py","line":3,"off":"disabled","reason":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_leased","path":"tests/test_off.py","line":5,"off":"disabled","reason":"[[driver bug]] (until #2)"},{"id":"tests/test_off.py::test_queued","path":"tests/test_off.py","line":7,"off":"disabled","reason":"[[driver bug]] (until #3)"},{"id":"tests/test_off.py::test_added","path":"tests/test_off.py","line":9,"off":"disabled","reason":"[[driver bug]] (until ACME-1)"}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0018820520000417673},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0009729909999123265},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.020096045999935086,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.0011145470000428759},{"id":"tests/test_off.py::test_broken","status":"disabled","seconds":0.0006844209999599116,"message":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_leased","status":"disabled","seconds":0.0006140299999515264,"message":"[[driver bug]] (until #2)"},{"id":"tests/test_off.py::test_queued","status":"disabled","seconds":0.0005732819998911509,"message":"[[driver bug]] (until #3)"},{"id":"tests/test_off.py::test_added","status":"disabled","seconds":0.0006714369999372138,"message":"[[driver bug]] (until ACME-1)"}],"reruns":[{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.00147125400008008},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.0009514109999599896},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.000797681999983979},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.0007888869999987946}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_b.py::test_lost","path":"tests/test_b.py","line":1},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1},{"id":"tests/test_off.py::test_fixed","path":"tests/test_off.py","line":2,"off":"disabled","reason":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_broken","path":"tests/test_off.py","line":4,"off":"disabled","reason":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_leased","path":"tests/test_off.py","line":6,"off":"disabled","reason":"[[driver bug]] (until #2)"},{"id":"tests/test_off.py::test_queued","path":"tests/test_off.py","line":8,"off":"disabled","reason":"[[driver bug]] (until #3)"}],"base_results":[{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.019521008999959122,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.02012696299993877,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.0034128879999570927,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_b.py::test_lost","status":"passed","seconds":0.0019933710000259452}],"reenabled":["tests/test_off.py::test_fixed"]}');
INSERT INTO public.jobs VALUES (9, 7, 324, 'done', 'cpu', true, false, true, 1798280455.1308231, 1798280455.1308231, 1798273255.1308231, 0, 0, 4, '3aeefc14f689ecb65d5dcd415e0a9051c1f0d8f01e5ceda7021f8275397f964d', true, false, NULL, NULL, 'fad305d16245408d7ce7e93333a862a9', 1798280517.4661026, 1, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280455.4587076, 1798280457.471574, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.002146688000038921},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.03870965700002671,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"reruns":[{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.022982038000009197,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0027649649999830217,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0024926959999902465,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"base_results":[{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.001728315999912411},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0015774029999420236},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0009124480000082258}]}');
INSERT INTO public.jobs VALUES (14, 10, 324, 'queued', '(cpu) && kind-99838b3e0c0cb8c8df27', true, true, true, 1798280459.4137797, 1798280459.4137797, 11798280459.41378, 0, 0, 0, '', true, false, NULL, 1798302059.4178061, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":14,"end":73}]}],"probe_runs":2}', '{}');
INSERT INTO public.jobs VALUES (12, 9, 324, 'running', 'cpu', true, false, true, 1798280458.6720202, 1798280458.6720202, 1798273258.6720202, 0, 0, 1, 'e69f6a6d61fff867cd34ed367cb08ebd2a90290f1038281fd7acfdd151b27177', true, false, NULL, NULL, 'c512255f2a952d3d560beaa1fada6c2f', 1798280518.9073365, 3, 'host', '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}', 1798280458.8825867, NULL, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{}');
INSERT INTO public.jobs VALUES (13, 10, 324, 'queued', 'cpu', true, false, true, 1798280459.168746, 1798280459.168746, 1798273259.168746, 0, 0, 0, '74fd8fa962991dbfb30fbb1e8f3c97f566b5ea3e2c96f970d5796f367da66569', true, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{}');
INSERT INTO public.jobs VALUES (15, 11, 324, 'queued', 'cpu', false, false, true, 1798280460.1417587, 1798280460.1417587, 1798273260.1417587, 0, 0, 0, 'c7d04ef588d3d4ad0ca58aff3540f833772527727c4f1a9b0d6ccf6703ea1d4e', true, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '{"match":"cpu"}', '{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}', '{}');
INSERT INTO public.markers VALUES (324, '56e40ba83ec81e882958', '{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":14,"end":73}]}', 'b1a8572e0c0001b1745ec3b57115dc956517b777', 1798280433.7051842, 1798280433.7051842, '[{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/1","trail":["acme/kernels#1"]}]', 'ready', 'passed every run on cpu with declared 1.0', 1798280433.965238);
INSERT INTO public.markers VALUES (324, '7429f78fb30ed96bb9c9', '{"path":"tests/test_off.py","line":4,"end_line":4,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":96,"end":155}]}', 'b1a8572e0c0001b1745ec3b57115dc956517b777', 1798280433.7051842, 1798280433.7051842, '[{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/1","trail":["acme/kernels#1"]}]', 'cleared', 'still fails on cpu with declared 1.0', 1798280433.965238);
INSERT INTO public.markers VALUES (324, '97a6540635e7fe03e97d', '{"path":"tests/test_off.py","line":6,"end_line":6,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":187,"end":246}]}', 'b1a8572e0c0001b1745ec3b57115dc956517b777', 1798280433.7051842, 1798280433.7051842, '[{"blocker":"acme/kernels#2","state":"completed","title":"[[second blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/2","trail":["acme/kernels#2"]}]', 'cleared', '', 1798280458.0004096);
INSERT INTO public.markers VALUES (324, '29f0fc6061d08e7d20ee', '{"path":"tests/test_off.py","line":8,"end_line":8,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":270,"end":329}]}', 'b1a8572e0c0001b1745ec3b57115dc956517b777', 1798280433.7051842, 1798280433.7051842, '[{"blocker":"acme/kernels#3","state":"completed","title":"[[third blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/3","trail":["acme/kernels#3"]}]', 'cleared', '', 1798280458.3649642);
INSERT INTO public.merge_groups VALUES (324, 'f453465f762082a4998c50bdcde4b71c4bf9cc62', 'refs/heads/gh-readonly-queue/main/pr-5-009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', 'refs/heads/main', false);
INSERT INTO public.probes VALUES (324, '56e40ba83ec81e882958', '113147aa3a8d9151b3ee', '["unit","cpu","default"]', '{"path":"tests/test_off.py","line":2,"test":"test_fixed","outcome":"passes","runs":2,"seconds":1.124436615000036}', '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', 1798280434.2359161, 1798280434.2406585, 1798280437.1510427, '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}');
INSERT INTO public.probes VALUES (324, '7429f78fb30ed96bb9c9', '113147aa3a8d9151b3ee', '["unit","cpu","default"]', '{"path":"tests/test_off.py","line":4,"test":"test_broken","outcome":"fails","runs":2,"failures":2,"seconds":1.1028519630000346,"message":"tests/test_off.py::test_broken: tests/test_off.py:4: assert False"}', '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', 1798280434.2359161, 1798280434.2406585, 1798280437.1510427, '{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}');
INSERT INTO public.pulls VALUES (324, 8, '[[overridden]]', 'maintainer', true, false, 'normal', '2026-12-26T10:20:57Z edaa20eca6932d82757702898b93a34880ad9eb7 main True', '{}', 462);
INSERT INTO public.pulls VALUES (324, 7, '[[losing]]', 'maintainer', true, false, 'normal', '2026-12-26T10:20:58Z e0c4c21db93d82c768ea36477db50c5d084aac97 main True', '{}', 444);
INSERT INTO public.pulls VALUES (324, 9, '[[running]]', 'maintainer', true, false, 'normal', '2026-12-26T10:20:58Z 2a845665f0e875701ef800e145b853ed715a6516 main True', '{}', 505);
INSERT INTO public.pulls VALUES (324, 5, '[[passing]]', 'maintainer', true, false, 'high', '2026-12-26T10:20:41Z df58890af66d455fea1e8e13db4052f21d52a12a main True', '{"urgency_low":false,"urgency_normal":false,"urgency_high":true,"urgency_blocker":false}', 373);
INSERT INTO public.pulls VALUES (324, 10, '[[queued]]', 'maintainer', true, false, 'normal', '2026-12-26T10:20:59Z a5c4fbdf6582ce6e0cf699f35b41454b95b3ad1f main True', '{}', 520);
INSERT INTO public.pulls VALUES (324, 6, '[[failing]]', 'maintainer', true, false, 'normal', '2026-12-26T10:20:49Z 0988f044866289a66640200a4c2b145562a5d569 main True', '{}', 408);
INSERT INTO public.pulls VALUES (324, 11, '[[approved]]', 'outsider', true, false, 'normal', '2026-12-26T10:21:00Z 8bd3d891ce19d26440d2552fc446fa76ed139ba4 main True', '{}', 552);
INSERT INTO public.pulls VALUES (324, 12, '[[held]]', 'outsider', true, false, 'normal', '2026-12-26T10:21:00Z 3a575b0e412698bdf472fe72517730893c6a15c7 main True', '{}', 565);
INSERT INTO public.report_pieces VALUES (12, 1, '{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py"},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py"}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.5}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py"},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py"}]}');
INSERT INTO public.repositories VALUES (324, 330, 'acme/kernels', false, 'main', 'http://127.0.0.1:38403/acme/kernels.git', 'http://127.0.0.1:38403/acme/kernels', true);
INSERT INTO public.runners VALUES (1, 'real-runner', '00b36dfc7eff95557622ec2a8b0c2e89e11b2cef4199453e35ae4a5edc729a78', false, 1798280433.8724637, NULL);
INSERT INTO public.runners VALUES (2, 'probing-runner', '55a6632d09ca298e6bf7ab8810f8175a281748836fa4ee39141a936fdabacf15', false, 1798280433.8844254, NULL);
INSERT INTO public.runners VALUES (3, 'busy-runner', 'e5cab6b7f3765b05e3b63b308d19d4acd83568246c0bf14ac6b268360a17f882', false, 1798280433.8930788, NULL);
INSERT INTO public.runners VALUES (4, 'idle-runner', '6a41ce9cc64c262554ed28c2a0989eda71f5055d1dbbfc077a1a600f3cbd8980', false, 1798280433.9029863, NULL);
INSERT INTO public.runners VALUES (5, 'revoked-runner', '178fa949b865960478843ee696cd388c866c30d83181504601e63e8629fb2711', true, 1798280433.9115176, NULL);
INSERT INTO public.runs VALUES (1, 'tracking', 324, 'default branch', '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', 'main', 1798280434.2359161, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{}', false, true, true, 0, 'Probing disabled tests', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (7, 'pull', 324, '8', 'edaa20eca6932d82757702898b93a34880ad9eb7', 'main', 1798280455.1203098, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"3aeefc14f689ecb65d5dcd415e0a9051c1f0d8f01e5ceda7021f8275397f964d"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"3abf8e8f0368d0ac9a09e43ca433c0f7944618abbd3989f008e4f587ec179ed1"}}},"files":[["tests/test_a.py","tests/test_a.py"]],"erased":{"tests/test_a.py":{"fewer":["pass"]}}}', true, true, false, 0, 'Overridden by maintainer: 1 of 2 tests failed', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, '{"by":"maintainer","reason":"[[accepted risk]]","accepted":["failed unit/cpu/default tests/test_a.py::test_two"]}', 'success', 1798280457.7240372, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (8, 'tracking', 324, 'default branch', '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', 'main', 1798280458.0422702, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{}', true, true, true, 0, 'Probing disabled tests', false, false, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.runs VALUES (9, 'pull', 324, '9', '2a845665f0e875701ef800e145b853ed715a6516', 'main', 1798280458.6582685, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"e69f6a6d61fff867cd34ed367cb08ebd2a90290f1038281fd7acfdd151b27177"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"4d7a528fd1bfa5a133874bbce1049d01cc04a1a6b79b6c02131b9416c7b6991a"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}', true, true, false, 0, 'Testing', true, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, NULL, NULL, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (2, 'pull', 324, '5', 'df58890af66d455fea1e8e13db4052f21d52a12a', 'main', 1798280437.5612364, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"d1f06047130e01d5e8da6b404ec7934c48ae6e6954013d31010616b6fe2b6326"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}', true, true, false, 1, '2 tests passed', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, 'success', 1798280441.6365616, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (11, 'pull', 324, '11', '8bd3d891ce19d26440d2552fc446fa76ed139ba4', 'main', 1798280459.815667, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"c7d04ef588d3d4ad0ca58aff3540f833772527727c4f1a9b0d6ccf6703ea1d4e"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"17639dcbe2bbf3ec0970c02000054e9f15eba306fa585aa33409cd6a5d13be7e"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}', true, true, false, 0, 'Testing', true, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, 'maintainer', NULL, NULL, NULL, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (3, 'merge_group', 324, 'f453465f762082a4998c50bdcde4b71c4bf9cc62', 'f453465f762082a4998c50bdcde4b71c4bf9cc62', 'main', 1798280444.0124514, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"d1f06047130e01d5e8da6b404ec7934c48ae6e6954013d31010616b6fe2b6326"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}', true, true, false, 0, '2 tests passed', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, 'success', 1798280445.8834372, NULL);
INSERT INTO public.runs VALUES (12, 'pull', 324, '12', '3a575b0e412698bdf472fe72517730893c6a15c7', 'main', 1798280460.5999053, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"4816262cb3a7843fe96edffba4be514835b4661ce2b738e39b26b53ef4feb636"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"c5bf261f944612e4ae1d62ba1a007be19ed4670187b8bd50a44b914b1734ad80"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}', true, false, false, 0, 'Waiting for a maintainer''s approval', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, 'action_required', 1798280460.6445029, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (4, 'pull', 324, '6', '7714d0a8981c921485674c7f8a404fd819961ab7', 'main', 1798280446.2450104, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"8dd5ee5a607c9d0c19de1ec0739246f6dffb2bd12de99d25b2892cddc5d4e4e8"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"fe91785911206ed6362feb3b91ca31dec5a20012aa7addfabcc4583a7d0c5e04"}}},"files":[["tests/test_a.py","tests/test_a.py"]],"erased":{"tests/test_a.py":{"fewer":["pass"]}}}', false, true, false, 0, '1 of 2 tests failed', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, 'failure', 1798280449.0444367, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (5, 'pull', 324, '6', '0988f044866289a66640200a4c2b145562a5d569', 'main', 1798280449.436776, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py","tests/test_c.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"2c7d102e39680f3b92bd6384e5c0200903994de1c92a8d5a3fa7fbf34459072e"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py","tests/test_c.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"},{"id":"tests/test_c.py","path":"tests/test_c.py","reason":"tests/test_c.py changed"}],"fingerprint":"cc9730afbd75d08be27d439ed6ca2eb544f94c20ad288936815d380a8c6b0cb3"}}},"files":[["tests/test_a.py","tests/test_a.py"],["tests/test_c.py","tests/test_c.py"]],"erased":{"tests/test_a.py":{"fewer":["pass"]}}}', true, true, false, 0, '1 of 3 tests failed', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, 'failure', 1798280452.4823313, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (10, 'pull', 324, '10', 'a5c4fbdf6582ce6e0cf699f35b41454b95b3ad1f', 'main', 1798280459.1549456, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"74fd8fa962991dbfb30fbb1e8f3c97f566b5ea3e2c96f970d5796f367da66569"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"c04c2699302e84fc5cae283611c1cae1e177241a7aae7754e10a826c676b9ddd"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}', true, true, false, 0, 'Testing', true, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, NULL, NULL, '{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO public.runs VALUES (6, 'pull', 324, '7', 'e0c4c21db93d82c768ea36477db50c5d084aac97', 'main', 1798280452.7796512, '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"everything":true},"compare":true,"reenabled":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]"}]},"device":{"match":"cpu"},"fingerprint":"fa4a1761b19730635fe60d988a5ad0dbea1011b81efcacddf4b620f178338979"}],"affected":{"suites":{"unit":{"selection":{"everything":true},"whole_reason":"test config changed: tests/conftest.py","config_changed":true,"fingerprint":"47c0c27548621187f1ee65aa749e4a21f183002ef01ae95edf383712b1f6a179"}}},"files":[[null,"tests/conftest.py"],["tests/test_off.py","tests/test_off.py"]],"marker_changes":[{"change":"removed","marker":{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]"}},{"change":"added","marker":{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["ACME-1"],"reason":"[[driver bug]]"}}],"own_guards":[{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"guard","form":"python-alias","scope":"test","reason":"pytest.mark.disabled"}],"restated":[{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["ACME-1"],"reason":"[[driver bug]]"}]}', true, true, false, 0, '1 test stopped running', false, false, '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', NULL, NULL, NULL, 'action_required', 1798280454.8624995, '{"closes":[],"awaiting":[],"touched":[{"path":"tests/test_off.py","line":3,"end_line":3,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":37,"end":96}]},{"path":"tests/test_off.py","line":5,"end_line":5,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":128,"end":187}]},{"path":"tests/test_off.py","line":7,"end_line":7,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":211,"end":270}]},{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["ACME-1"],"reason":"[[driver bug]]","removal":[{"start":294,"end":357}]}],"cleared":[[{"path":"tests/test_off.py","line":3,"end_line":3,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":37,"end":96}]},[{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/1","trail":["acme/kernels#1"]}]],[{"path":"tests/test_off.py","line":5,"end_line":5,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":128,"end":187}]},[{"blocker":"acme/kernels#2","state":"completed","title":"[[second blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/2","trail":["acme/kernels#2"]}]],[{"path":"tests/test_off.py","line":7,"end_line":7,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":211,"end":270}]},[{"blocker":"acme/kernels#3","state":"completed","title":"[[third blocker]]","url":"http://127.0.0.1:38403/acme/kernels/issues/3","trail":["acme/kernels#3"]}]]]}');
INSERT INTO public.tasks VALUES ('redelivery', 0, '', 0, false, 1798281033.546662, NULL, NULL, NULL);
INSERT INTO public.tasks VALUES ('retention', 0, '', 0, false, 1798284033.5754097, NULL, NULL, NULL);
INSERT INTO public.tasks VALUES ('installations', 0, '', 0, false, 1798281033.5871098, NULL, NULL, NULL);
INSERT INTO public.tasks VALUES ('leases', 0, '', 0, false, 1798280463.987612, NULL, NULL, NULL);
INSERT INTO public.tasks VALUES ('pull', 324, '9', 0, false, 1798280728.836306, NULL, NULL, NULL);
INSERT INTO public.tasks VALUES ('pull', 324, '10', 0, false, 1798280729.4178061, NULL, NULL, NULL);
INSERT INTO public.tasks VALUES ('pull', 324, '11', 0, false, 1798280730.2549813, NULL, NULL, NULL);
INSERT INTO public.trackers VALUES (324, '{"id":324,"installation_id":330,"full_name":"acme/kernels","private":false,"default_branch":"main","clone_url":"http://127.0.0.1:38403/acme/kernels.git","html_url":"http://127.0.0.1:38403/acme/kernels"}', '009bbf1bf0c659c011dfaa92f0445bb1ba519ea2', '{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}', '[]', '91e1750d30ba6afc2fbf', 1798280458.1007621, 4);
SELECT pg_catalog.setval('public.commands_id_seq', 8, true);
SELECT pg_catalog.setval('public.dispatches_id_seq', 1, false);
SELECT pg_catalog.setval('public.github_writes_id_seq', 1, false);
SELECT pg_catalog.setval('public.inbox_id_seq', 130, true);
SELECT pg_catalog.setval('public.jobs_id_seq', 15, true);
SELECT pg_catalog.setval('public.runners_id_seq', 5, true);
SELECT pg_catalog.setval('public.runs_id_seq', 12, true);
ALTER TABLE ONLY public.alembic_version
    ADD CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num);
ALTER TABLE ONLY public.baselines
    ADD CONSTRAINT baselines_pkey PRIMARY KEY (repository_id, commit, suite, variant, device_key);
ALTER TABLE ONLY public.blockers
    ADD CONSTRAINT blockers_pkey PRIMARY KEY (repository_id, key);
ALTER TABLE ONLY public.commands
    ADD CONSTRAINT commands_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.devices
    ADD CONSTRAINT devices_pkey PRIMARY KEY (runner_id, device_id);
ALTER TABLE ONLY public.disabled_counts
    ADD CONSTRAINT disabled_counts_pkey PRIMARY KEY (repository_id, at);
ALTER TABLE ONLY public.dispatches
    ADD CONSTRAINT dispatches_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.github_writes
    ADD CONSTRAINT github_writes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.grants
    ADD CONSTRAINT grants_pkey PRIMARY KEY (runner_id, full_name);
ALTER TABLE ONLY public.histories
    ADD CONSTRAINT histories_pkey PRIMARY KEY (repository_id, suite, device, variant);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT inbox_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.issue_news
    ADD CONSTRAINT issue_news_pkey PRIMARY KEY (key);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.markers
    ADD CONSTRAINT markers_pkey PRIMARY KEY (repository_id, key);
ALTER TABLE ONLY public.merge_groups
    ADD CONSTRAINT merge_groups_pkey PRIMARY KEY (repository_id, head_sha);
ALTER TABLE ONLY public.offers
    ADD CONSTRAINT offers_pkey PRIMARY KEY (repository_id, key);
ALTER TABLE ONLY public.probes
    ADD CONSTRAINT probes_pkey PRIMARY KEY (repository_id, marker_key, place);
ALTER TABLE ONLY public.pulls
    ADD CONSTRAINT pulls_pkey PRIMARY KEY (repository_id, number);
ALTER TABLE ONLY public.report_pieces
    ADD CONSTRAINT report_pieces_pkey PRIMARY KEY (job_id, sequence);
ALTER TABLE ONLY public.repositories
    ADD CONSTRAINT repositories_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runners
    ADD CONSTRAINT runners_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.runs
    ADD CONSTRAINT runs_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (kind, repository_id, subject);
ALTER TABLE ONLY public.trackers
    ADD CONSTRAINT trackers_pkey PRIMARY KEY (repository_id);
CREATE INDEX blockers_answered_by ON public.blockers USING btree (answered_by);
CREATE INDEX blockers_key ON public.blockers USING btree (key);
CREATE UNIQUE INDEX commands_origin ON public.commands USING btree (origin);
CREATE INDEX commands_subject ON public.commands USING btree (repository_id, kind, subject);
CREATE INDEX dispatches_job ON public.dispatches USING btree (job_id);
CREATE INDEX dispatches_open ON public.dispatches USING btree (open, repository_id);
CREATE INDEX github_writes_installation ON public.github_writes USING btree (installation_id, at);
CREATE UNIQUE INDEX inbox_delivery ON public.inbox USING btree (delivery);
CREATE INDEX inbox_state ON public.inbox USING btree (state, id);
CREATE INDEX jobs_demand ON public.jobs USING btree (state, repository_id, match, trusted, idle, not_before);
CREATE INDEX jobs_holder ON public.jobs USING btree (runner_id, state);
CREATE UNIQUE INDEX jobs_lease ON public.jobs USING btree (lease);
CREATE INDEX jobs_order ON public.jobs USING btree (state, rank);
CREATE INDEX jobs_run ON public.jobs USING btree (run_id);
CREATE UNIQUE INDEX runners_token ON public.runners USING btree (token_hash);
CREATE INDEX runs_commit ON public.runs USING btree (repository_id, head_sha);
CREATE INDEX runs_subject ON public.runs USING btree (repository_id, kind, subject);
CREATE INDEX tasks_due ON public.tasks USING btree (due_at);
CREATE INDEX tasks_locked ON public.tasks USING btree (locked_until);
