BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL, 
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE baselines (
	repository_id BIGINT NOT NULL, 
	"commit" TEXT NOT NULL, 
	suite TEXT NOT NULL, 
	variant TEXT NOT NULL, 
	device_key TEXT NOT NULL, 
	results TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	PRIMARY KEY (repository_id, "commit", suite, variant, device_key)
);
INSERT INTO "baselines" VALUES(56,'d7997637fbea8428ac8db07317e6240c84648639','unit','default','b7efa15731a536c7d53c157348fb334b691479d125cbaa606e7249f499dd3a8a','[{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.02195547600001646,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.022421308000048157,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.004039031000047544,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_b.py::test_lost","status":"passed","seconds":0.002209566000033192},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.002421933000050558},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0019338299999844821},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0011799490000612423}]',1.79828042229528141026e+09);
CREATE TABLE blockers (
	repository_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	status TEXT NOT NULL, 
	answered_by TEXT NOT NULL, 
	checked_at DOUBLE NOT NULL, 
	tried_at DOUBLE NOT NULL, 
	close_seen BOOLEAN NOT NULL, 
	notice_digest TEXT NOT NULL, 
	PRIMARY KEY (repository_id, "key")
);
INSERT INTO "blockers" VALUES(56,'acme/kernels#1','{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/1","trail":["acme/kernels#1"]}','acme/kernels#1',1.79828039689521336549e+09,1.79828039689521336549e+09,1,'e4a55b3fd01401d98841');
INSERT INTO "blockers" VALUES(56,'acme/kernels#2','{"blocker":"acme/kernels#2","state":"completed","title":"[[second blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/2","trail":["acme/kernels#2"]}','acme/kernels#2',1.79828042268394565576e+09,1.79828042268394565576e+09,1,'d81004d7ca1cc7ec9685');
INSERT INTO "blockers" VALUES(56,'acme/kernels#3','{"blocker":"acme/kernels#3","state":"completed","title":"[[third blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/3","trail":["acme/kernels#3"]}','acme/kernels#3',1.79828042295863866802e+09,1.79828042295863866802e+09,1,'60dd1e1ea5fa141120d2');
CREATE TABLE commands (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	origin TEXT NOT NULL, 
	kind TEXT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	subject TEXT NOT NULL, 
	author TEXT NOT NULL, 
	name TEXT NOT NULL, 
	arguments TEXT NOT NULL, 
	written_at DOUBLE NOT NULL, 
	reply TEXT NOT NULL, 
	answered BOOLEAN NOT NULL, 
	comment_id BIGINT, 
	head_sha TEXT, 
	accepted BOOLEAN
);
INSERT INTO "commands" VALUES(1,'comment 95 0','pull',56,'5','maintainer','retest','repeat=2',1.79828040236557459832e+09,'',1,95,NULL,1);
INSERT INTO "commands" VALUES(2,'comment 95 1','pull',56,'5','maintainer','urgency','high',1.79828040236557459832e+09,'',1,95,NULL,1);
INSERT INTO "commands" VALUES(3,'comment 110 0','pull',56,'5','maintainer','probe','test=test_broken',1.79828040475745177268e+09,'',1,110,NULL,1);
INSERT INTO "commands" VALUES(4,'comment 110 1','pull',56,'5','maintainer','urgency','high',1.79828040475745177268e+09,'',1,110,NULL,1);
INSERT INTO "commands" VALUES(5,'comment 199 0','pull',56,'8','maintainer','override','[[accepted risk]]',1.79828042239231419559e+09,'',1,199,NULL,1);
INSERT INTO "commands" VALUES(6,'comment 205 0','pull',56,'8','maintainer','cancel','now please',1.7982804225399487019e+09,'`/cancel`: `now` is not understood. It takes no arguments.',1,205,NULL,0);
INSERT INTO "commands" VALUES(7,'comment 254 0','pull',56,'10','maintainer','probe','test=test_fixed',1.79828042380790567396e+09,'',1,254,NULL,1);
INSERT INTO "commands" VALUES(8,'comment 278 0','pull',56,'11','maintainer','ok-to-test','00242c97a130a3219b722aff04bc69d12bae3a05',1.79828042430081939699e+09,'',1,278,NULL,1);
CREATE TABLE devices (
	runner_id BIGINT NOT NULL, 
	device_id TEXT NOT NULL, 
	device TEXT NOT NULL, 
	sandboxed BOOLEAN NOT NULL, 
	seen_at DOUBLE NOT NULL, 
	version_since DOUBLE NOT NULL, 
	sickness TEXT, 
	previous_version TEXT, 
	PRIMARY KEY (runner_id, device_id)
);
INSERT INTO "devices" VALUES(1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1,1.79828042228958439826e+09,1.79828039712124681474e+09,NULL,NULL);
INSERT INTO "devices" VALUES(2,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1,1.79828042288520073893e+09,1.79828042288520073893e+09,NULL,NULL);
INSERT INTO "devices" VALUES(3,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1,1.79828042341562724113e+09,1.79828042338466143612e+09,NULL,NULL);
INSERT INTO "devices" VALUES(4,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1,1.79828042483183598515e+09,1.79828042483183598515e+09,NULL,NULL);
CREATE TABLE disabled_counts (
	repository_id BIGINT NOT NULL, 
	at DOUBLE NOT NULL, 
	disabled INTEGER NOT NULL, 
	PRIMARY KEY (repository_id, at)
);
INSERT INTO "disabled_counts" VALUES(56,1.79828039673411178584e+09,4);
CREATE TABLE dispatches (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	repository_id BIGINT NOT NULL, 
	job_id BIGINT NOT NULL, 
	job_attempts INTEGER NOT NULL, 
	sent BOOLEAN NOT NULL, 
	open BOOLEAN NOT NULL, 
	workflow_run_id BIGINT, 
	runner_id BIGINT
);
CREATE TABLE github_writes (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	installation_id BIGINT NOT NULL, 
	at DOUBLE NOT NULL
);
CREATE TABLE grants (
	runner_id BIGINT NOT NULL, 
	full_name TEXT NOT NULL, 
	repository_id BIGINT, 
	PRIMARY KEY (runner_id, full_name)
);
INSERT INTO "grants" VALUES(1,'acme/kernels',56);
INSERT INTO "grants" VALUES(2,'acme/kernels',56);
INSERT INTO "grants" VALUES(3,'acme/kernels',56);
INSERT INTO "grants" VALUES(4,'acme/kernels',56);
CREATE TABLE histories (
	repository_id BIGINT NOT NULL, 
	suite TEXT NOT NULL, 
	device TEXT NOT NULL, 
	variant TEXT NOT NULL, 
	history TEXT NOT NULL, 
	PRIMARY KEY (repository_id, suite, device, variant)
);
INSERT INTO "histories" VALUES(56,'unit','cpu','default','{"setup_seconds":1.63930577811675,"tests":{"tests/test_a.py::test_one":{"path":"tests/test_a.py","seconds":0.002,"results":"2:passed 2:passed 3:passed 4:passed 5:passed 6:passed 7:passed"},"tests/test_a.py::test_two":{"path":"tests/test_a.py","seconds":0.026,"results":"2:passed 2:passed 3:passed 4:failed 5:failed 6:passed 7:failed"},"tests/test_c.py::test_known":{"path":"tests/test_c.py","seconds":0.021,"results":"5:failed 6:failed","failing_on_base":true},"tests/test_off.py::test_fixed":{"path":"tests/test_off.py","seconds":0.001,"results":"6:passed"},"tests/test_off.py::test_broken":{"path":"tests/test_off.py","results":"6:disabled"},"tests/test_off.py::test_leased":{"path":"tests/test_off.py","results":"6:disabled"},"tests/test_off.py::test_queued":{"path":"tests/test_off.py","results":"6:disabled"},"tests/test_off.py::test_added":{"path":"tests/test_off.py","results":"6:disabled"}}}');
CREATE TABLE inbox (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	delivery TEXT NOT NULL, 
	event TEXT NOT NULL, 
	body BLOB NOT NULL, 
	received_at DOUBLE NOT NULL, 
	state TEXT NOT NULL, 
	error TEXT
);
INSERT INTO "inbox" VALUES(1,'a5a7ba48-20e2-45c9-872d-f9d4fe11f9bb','issues',X'',1.79828039678451633452e+09,'done',NULL);
INSERT INTO "inbox" VALUES(2,'3a0492ab-20b0-4f44-8c18-f326a5983628','issues',X'',1.79828039687998199464e+09,'done',NULL);
INSERT INTO "inbox" VALUES(3,'5b099431-15fe-4ac7-9718-f913d1190d26','issue_comment',X'',1.79828039693107867244e+09,'done',NULL);
INSERT INTO "inbox" VALUES(4,'537d12a5-9a15-416c-80bc-2e6ff213e3fd','issues',X'',1.79828039694196581844e+09,'done',NULL);
INSERT INTO "inbox" VALUES(5,'5225464b-e8e1-4c6d-be1b-c025376a5b38','issues',X'',1.79828039717895841595e+09,'done',NULL);
INSERT INTO "inbox" VALUES(6,'db856932-16d1-4f2d-a57d-87ba68ff90bf','issues',X'',1.79828040011560726161e+09,'done',NULL);
INSERT INTO "inbox" VALUES(7,'8d8b3741-1160-4d77-b07b-c16e7c2b24bd','push',X'',1.79828040029498529431e+09,'done',NULL);
INSERT INTO "inbox" VALUES(8,'69ad61ee-6acc-4c50-a55c-400b8ce4e24b','check_suite',X'',1.79828040031327462196e+09,'done',NULL);
INSERT INTO "inbox" VALUES(9,'74be3c2e-bf6b-486b-b803-a17375b4989d','pull_request',X'',1.79828040033104252816e+09,'done',NULL);
INSERT INTO "inbox" VALUES(10,'74b0da48-2016-4691-ada0-b85f70ab0da4','check_run',X'',1.79828040047840905183e+09,'done',NULL);
INSERT INTO "inbox" VALUES(11,'c2633503-6ccb-4556-9724-d5ca5d9bef8f','issue_comment',X'',1.79828040049078607563e+09,'done',NULL);
INSERT INTO "inbox" VALUES(12,'f4c39186-f3de-4442-aac1-57453a65908f','pull_request',X'',1.7982804005053472519e+09,'done',NULL);
INSERT INTO "inbox" VALUES(13,'9a6f2c4e-2680-402a-8a75-191d952d1179','pull_request',X'',1.79828040051129412653e+09,'done',NULL);
INSERT INTO "inbox" VALUES(14,'6e0e6323-3fd5-47d3-9003-48953b2263cc','issue_comment',X'',1.79828040228030562402e+09,'done',NULL);
INSERT INTO "inbox" VALUES(15,'9d069383-bbeb-45e9-bf4d-16ab27ab40d6','check_run',X'',1.79828040229123282435e+09,'done',NULL);
INSERT INTO "inbox" VALUES(16,'669f8b9e-d709-4a1f-a2f5-da08ddacdc63','check_suite',X'',1798280402.2994,'done',NULL);
INSERT INTO "inbox" VALUES(17,'a9da9861-9029-4a84-8297-28f6cbc080fa','issue_comment',X'',1.79828040236557459832e+09,'done',NULL);
INSERT INTO "inbox" VALUES(18,'22c91438-00fb-4127-b593-8cc41e45ccc0','check_run',X'',1.79828040243435955045e+09,'done',NULL);
INSERT INTO "inbox" VALUES(19,'c17b8120-1731-4f10-a404-b6f623da82cf','issue_comment',X'',1.79828040244727015498e+09,'done',NULL);
INSERT INTO "inbox" VALUES(20,'a09544a5-804d-486a-acf1-4b031c0d6475','pull_request',X'',1.79828040245592641827e+09,'done',NULL);
INSERT INTO "inbox" VALUES(21,'17f42e72-2a4f-481e-b54b-fc25ec98665a','pull_request',X'',1.79828040246888756748e+09,'done',NULL);
INSERT INTO "inbox" VALUES(22,'62428576-82d8-4252-9b75-d4eba88a085e','issue_comment',X'',1.7982804046662960052e+09,'done',NULL);
INSERT INTO "inbox" VALUES(23,'0c50f7dc-6393-492f-b670-89e43a8cf11b','check_run',X'',1.79828040467884540561e+09,'done',NULL);
INSERT INTO "inbox" VALUES(24,'a0c04eca-4194-4d1b-9ee1-f4f1c5c7bc2d','check_suite',X'',1.79828040468854951855e+09,'done',NULL);
INSERT INTO "inbox" VALUES(25,'b577c0c4-229b-46a0-9fd1-c8cebcf10e64','issue_comment',X'',1.79828040475745177268e+09,'done',NULL);
INSERT INTO "inbox" VALUES(26,'6a469cec-629b-4917-b051-69cb57d8c6b0','check_run',X'',1.79828040482760620122e+09,'done',NULL);
INSERT INTO "inbox" VALUES(27,'557127f8-64ee-4343-a455-9c6b1f6c8ea0','check_suite',X'',1.79828040483686542511e+09,'done',NULL);
INSERT INTO "inbox" VALUES(28,'45e03e83-e448-45c6-9112-6f92efad7ba4','issue_comment',X'',1.79828040484909176819e+09,'done',NULL);
INSERT INTO "inbox" VALUES(29,'f1401e36-cda8-459d-ab7e-11a72ba92c2e','check_run',X'',1.79828040725649285309e+09,'done',NULL);
INSERT INTO "inbox" VALUES(30,'3cf0e95d-882a-49c4-929e-f080b732cba5','check_suite',X'',1.79828040726730418205e+09,'done',NULL);
INSERT INTO "inbox" VALUES(31,'47bb267f-e89b-4eb3-a091-107d00d10b2b','issue_comment',X'',1.79828040728204035757e+09,'done',NULL);
INSERT INTO "inbox" VALUES(32,'ba76791f-2fba-44ce-9f8f-8e772f963f9b','push',X'',1.79828040733000206951e+09,'done',NULL);
INSERT INTO "inbox" VALUES(33,'9319ee61-3f92-4d75-9f09-8017740a5c27','check_suite',X'',1.79828040733992600445e+09,'done',NULL);
INSERT INTO "inbox" VALUES(34,'7108db33-0ed3-42a4-ac29-96407c952d18','merge_group',X'',1.79828040734779167177e+09,'done',NULL);
INSERT INTO "inbox" VALUES(35,'655218ee-8d60-4d7b-af92-ad644ed6ef66','check_run',X'',1.79828040746728444096e+09,'done',NULL);
INSERT INTO "inbox" VALUES(36,'bec47bf1-9e81-4b5a-9f2b-23115351b380','check_run',X'',1.79828040924001169211e+09,'done',NULL);
INSERT INTO "inbox" VALUES(37,'7b1810ba-023a-4e0a-9de8-09ea9c62c360','check_suite',X'',1.79828040925781297686e+09,'done',NULL);
INSERT INTO "inbox" VALUES(38,'abc9ee23-b469-47e2-b4f5-ad5100e2ca9f','push',X'',1.79828040941015267371e+09,'done',NULL);
INSERT INTO "inbox" VALUES(39,'e9da6dc3-5dcd-404e-ab1a-eb370852cb13','check_suite',X'',1.7982804094266710281e+09,'done',NULL);
INSERT INTO "inbox" VALUES(40,'4f9d86e9-549e-42e4-8a28-d31bd948076c','pull_request',X'',1.79828040944789052007e+09,'done',NULL);
INSERT INTO "inbox" VALUES(41,'f7cd54a7-d674-434e-9cd2-df083a18f61d','check_run',X'',1.79828040959557628637e+09,'done',NULL);
INSERT INTO "inbox" VALUES(42,'cc047a83-feee-4e2c-afb8-02ac181d707c','issue_comment',X'',1.79828040960936832428e+09,'done',NULL);
INSERT INTO "inbox" VALUES(43,'88c79e56-db96-4cfe-8773-6232f6d79af3','pull_request',X'',1.79828040962823963166e+09,'done',NULL);
INSERT INTO "inbox" VALUES(44,'e4bad964-687f-4cdc-b0a1-49a218769a7c','pull_request',X'',1.79828040963760352136e+09,'done',NULL);
INSERT INTO "inbox" VALUES(45,'06b93f55-a61b-432d-a202-b52db43ff65e','issue_comment',X'',1.79828041377750253672e+09,'done',NULL);
INSERT INTO "inbox" VALUES(46,'6ad4d089-77e9-486d-8bee-dde1dcc97bb3','check_run',X'',1.79828041379995465275e+09,'done',NULL);
INSERT INTO "inbox" VALUES(47,'6b4d15b3-bfc9-4ffc-b159-54b51078bfb6','check_suite',X'',1.79828041381030869481e+09,'done',NULL);
INSERT INTO "inbox" VALUES(48,'b77995ab-e177-4782-b1c9-0a52a5e7d197','push',X'',1.79828041401428318024e+09,'done',NULL);
INSERT INTO "inbox" VALUES(49,'fedee37e-c8bf-4b76-ab9c-e1a74d630096','check_suite',X'',1.79828041402683496468e+09,'done',NULL);
INSERT INTO "inbox" VALUES(50,'aa584e0d-bac3-4ccb-ae49-6b12c56f10a1','pull_request',X'',1.79828041404474759106e+09,'done',NULL);
INSERT INTO "inbox" VALUES(51,'36c9bb7a-1592-4972-81ea-8198c6d492c8','check_run',X'',1.79828041422274804116e+09,'done',NULL);
INSERT INTO "inbox" VALUES(52,'6a50d784-7ce0-43af-aa3d-23953404c0e9','issue_comment',X'',1.79828041423235964772e+09,'done',NULL);
INSERT INTO "inbox" VALUES(53,'747bf624-96b0-48f4-a620-b7e7e6297d57','issue_comment',X'',1.79828041752070093154e+09,'done',NULL);
INSERT INTO "inbox" VALUES(54,'db0afa8c-e035-469c-b000-a5061ce8f906','check_run',X'',1.79828041753399753572e+09,'done',NULL);
INSERT INTO "inbox" VALUES(55,'c7ef2408-c1e5-41cb-aeab-14a530a13558','check_suite',X'',1.79828041754784035679e+09,'done',NULL);
INSERT INTO "inbox" VALUES(56,'736ed7f7-44de-41bb-bd9c-a10b2488863d','push',X'',1.79828041767715239521e+09,'done',NULL);
INSERT INTO "inbox" VALUES(57,'b581cc52-541c-4863-8e0c-8c31bec01766','check_suite',X'',1.79828041768963265423e+09,'done',NULL);
INSERT INTO "inbox" VALUES(58,'e75d83da-8dab-41b9-8025-0f93d3b77991','pull_request',X'',1.79828041771256303782e+09,'done',NULL);
INSERT INTO "inbox" VALUES(59,'9cd89c3e-71c9-4775-9619-66ab57feec5f','check_run',X'',1.79828041785151720045e+09,'done',NULL);
INSERT INTO "inbox" VALUES(60,'c4d1eb8c-dee6-4d37-addf-df9c9f1babb3','issue_comment',X'',1.79828041787056398391e+09,'done',NULL);
INSERT INTO "inbox" VALUES(61,'48a679ba-3981-4115-8513-d46f26b2e77f','pull_request',X'',1.79828041787916803355e+09,'done',NULL);
INSERT INTO "inbox" VALUES(62,'e6d9da24-27fd-493b-90c0-98dba879be11','pull_request',X'',1.79828041789120697977e+09,'done',NULL);
INSERT INTO "inbox" VALUES(63,'82a3a6ed-c85e-4397-b30d-95822ffd9e1b','pull_request',X'',1.79828041790071463585e+09,'done',NULL);
INSERT INTO "inbox" VALUES(64,'774a4c86-18f5-4edd-8f11-44b1eb796b5b','pull_request',X'',1.79828041792568969724e+09,'done',NULL);
INSERT INTO "inbox" VALUES(65,'deef32ba-3a79-4779-b10b-f8155095f72f','issue_comment',X'',1.79828041997357463829e+09,'done',NULL);
INSERT INTO "inbox" VALUES(66,'94692cfe-e8f3-44e4-bc06-6d03070fd55a','check_run',X'',1.79828041998783016205e+09,'done',NULL);
INSERT INTO "inbox" VALUES(67,'320fcb2a-e9cc-4eae-8131-0311b36bd902','check_suite',X'',1.79828041999737620352e+09,'done',NULL);
INSERT INTO "inbox" VALUES(68,'e59002f5-8e63-45c4-bc45-f9c4b801607b','push',X'',1.79828042015727901457e+09,'done',NULL);
INSERT INTO "inbox" VALUES(69,'1e74f299-993b-45bf-8046-0e7c96a4bc40','check_suite',X'',1.79828042016793465621e+09,'done',NULL);
INSERT INTO "inbox" VALUES(70,'d0064924-9e5b-4424-8ae7-513d7978f4a6','pull_request',X'',1.79828042018830037114e+09,'done',NULL);
INSERT INTO "inbox" VALUES(71,'365f5f13-c01d-4826-909f-56c54cf5c615','check_run',X'',1.79828042030856943131e+09,'done',NULL);
INSERT INTO "inbox" VALUES(72,'d2b964df-5424-4b65-82da-41199e3c32f8','issue_comment',X'',1.79828042032087469098e+09,'done',NULL);
INSERT INTO "inbox" VALUES(73,'30312027-ebe5-40d1-b070-8d8204d20b72','pull_request',X'',1.79828042032671284677e+09,'done',NULL);
INSERT INTO "inbox" VALUES(74,'e4436ba3-7b4b-435f-a0f5-c21edfbe9670','pull_request',X'',1.79828042033925223353e+09,'done',NULL);
INSERT INTO "inbox" VALUES(75,'0412a195-42f0-4ccf-9929-657ce4101ea2','issue_comment',X'',1.79828042234235262871e+09,'done',NULL);
INSERT INTO "inbox" VALUES(76,'0aebeb22-d0e9-4bd4-8756-524151c35107','check_run',X'',1.79828042235758376122e+09,'done',NULL);
INSERT INTO "inbox" VALUES(77,'0becb441-dc0e-4110-abf3-5bf9f7533196','check_suite',X'',1.79828042237096762654e+09,'done',NULL);
INSERT INTO "inbox" VALUES(78,'660c2d58-ddb7-457a-817d-5800d0dd3d29','issue_comment',X'',1.79828042239231419559e+09,'done',NULL);
INSERT INTO "inbox" VALUES(79,'8bc857f1-157d-41ea-b291-91b99678500c','issue_comment',X'',1.79828042244452977185e+09,'done',NULL);
INSERT INTO "inbox" VALUES(80,'1f1e0be1-8bd4-4b7b-a42e-f41d3f103e3c','check_run',X'',1.79828042245308732981e+09,'done',NULL);
INSERT INTO "inbox" VALUES(81,'82e11dcf-c9bf-4754-8ea2-d5042ac3692a','check_suite',X'',1.79828042247060322766e+09,'done',NULL);
INSERT INTO "inbox" VALUES(82,'27f1a26e-08f7-4700-86cb-6d75e07b05aa','issue_comment',X'',1.7982804225399487019e+09,'done',NULL);
INSERT INTO "inbox" VALUES(83,'e5364a97-403b-4ed9-a8e3-68abffb5295c','issue_comment',X'',1.79828042258993673328e+09,'done',NULL);
INSERT INTO "inbox" VALUES(84,'ef7f4b77-3cae-46e8-9f4a-23b0d6591ba1','issues',X'',1.79828042266496300697e+09,'done',NULL);
INSERT INTO "inbox" VALUES(85,'afc10f94-fa19-4a12-aab0-430dc6896017','issue_comment',X'',1.79828042273419857026e+09,'done',NULL);
INSERT INTO "inbox" VALUES(86,'15a0827d-60f3-46fc-a002-63bfb8122ab4','issues',X'',1.79828042275086379055e+09,'done',NULL);
INSERT INTO "inbox" VALUES(87,'a1d32739-4002-41e7-8653-256e80b2f99d','issue_comment',X'',1.79828042278762912755e+09,'done',NULL);
INSERT INTO "inbox" VALUES(88,'728c49bd-931b-4135-a2a5-f0c1351e9616','check_run',X'',1.79828042279884529114e+09,'done',NULL);
INSERT INTO "inbox" VALUES(89,'91f815e4-1d31-4370-a1d2-cd53de84af33','check_suite',X'',1.79828042281395244594e+09,'done',NULL);
INSERT INTO "inbox" VALUES(90,'5e94bcf9-6407-4741-affe-2e9c69497147','issues',X'',1.79828042292780303952e+09,'done',NULL);
INSERT INTO "inbox" VALUES(91,'89ef8515-e119-4b2a-a8e0-d0da99608ee6','issue_comment',X'',1.7982804230226716995e+09,'done',NULL);
INSERT INTO "inbox" VALUES(92,'3ae22bfb-813c-4ae0-bbd1-a73b0f77a4be','issue_comment',X'',1.79828042307896471025e+09,'done',NULL);
INSERT INTO "inbox" VALUES(93,'229805af-8b7f-479c-9e2c-bbfacb50df74','check_run',X'',1.79828042310377907752e+09,'done',NULL);
INSERT INTO "inbox" VALUES(94,'cdb3e56e-52b0-4d06-9834-1c89bc17469f','check_suite',X'',1.79828042311783576007e+09,'done',NULL);
INSERT INTO "inbox" VALUES(95,'e8ed2849-16c7-4ea7-b027-887c7cf105a4','push',X'',1.79828042314311194421e+09,'done',NULL);
INSERT INTO "inbox" VALUES(96,'8fa05c4b-f285-4585-9340-c80eef54cb96','check_suite',X'',1.79828042315461611748e+09,'done',NULL);
INSERT INTO "inbox" VALUES(97,'2721c046-5f8e-457a-a5f5-e112d6949621','pull_request',X'',1.79828042316402268406e+09,'done',NULL);
INSERT INTO "inbox" VALUES(98,'53e4abfb-4216-4135-9fe9-5864a68ca11f','check_run',X'',1.79828042328464794154e+09,'done',NULL);
INSERT INTO "inbox" VALUES(99,'895f5eea-0d38-4935-99de-f597ed173cb0','issue_comment',X'',1.79828042329770445822e+09,'done',NULL);
INSERT INTO "inbox" VALUES(100,'717e4280-f5d9-41e1-8f9f-61d3b6d0d489','pull_request',X'',1.79828042330405068398e+09,'done',NULL);
INSERT INTO "inbox" VALUES(101,'954310a4-460c-4e51-82a7-17b5fd149ff1','pull_request',X'',1.79828042331240940091e+09,'done',NULL);
INSERT INTO "inbox" VALUES(102,'d196e6b6-679c-4f69-a702-19f026b276a4','push',X'',1.79828042350739121437e+09,'done',NULL);
INSERT INTO "inbox" VALUES(103,'3e80037a-6fc6-461d-b215-63a392b129dc','check_suite',X'',1.79828042351789259907e+09,'done',NULL);
INSERT INTO "inbox" VALUES(104,'9841157b-8c2d-48a6-a9dc-480604e081dc','pull_request',X'',1.7982804235341136455e+09,'done',NULL);
INSERT INTO "inbox" VALUES(105,'44fd85d2-49a3-4ee2-a280-66d34cd79863','check_run',X'',1.79828042364845561975e+09,'done',NULL);
INSERT INTO "inbox" VALUES(106,'2e725143-cfb8-4f4f-9054-d0758e41e058','issue_comment',X'',1.79828042365891027447e+09,'done',NULL);
INSERT INTO "inbox" VALUES(107,'8700282d-763a-4a4a-884a-8beb613dc53f','pull_request',X'',1.79828042366926693909e+09,'done',NULL);
INSERT INTO "inbox" VALUES(108,'5c81fef9-265e-48d9-9a11-0886c318fd29','pull_request',X'',1.79828042368554306029e+09,'done',NULL);
INSERT INTO "inbox" VALUES(109,'57707072-f346-44f2-bfaa-9d255d715091','issue_comment',X'',1.79828042380790567396e+09,'done',NULL);
INSERT INTO "inbox" VALUES(110,'3e687ff6-57dc-49ed-b1f0-c4b6d1ef67fd','issue_comment',X'',1.7982804238546569348e+09,'done',NULL);
INSERT INTO "inbox" VALUES(111,'54805926-b188-4264-aa4f-4b5e332ef0c5','pull_request',X'',1.79828042404809308046e+09,'done',NULL);
INSERT INTO "inbox" VALUES(112,'dcd03b8c-f864-4e02-a6ba-ef77443beb40','issue_comment',X'',1.79828042416267156605e+09,'done',NULL);
INSERT INTO "inbox" VALUES(113,'d08e09ca-98f7-4479-91e4-b86d3f5b79b3','pull_request',X'',1.79828042417073917383e+09,'done',NULL);
INSERT INTO "inbox" VALUES(114,'f4ccc031-3a2b-4c5d-ad07-28a5f8fd17a6','pull_request',X'',1.79828042418195509907e+09,'done',NULL);
INSERT INTO "inbox" VALUES(115,'e654d321-78d0-4fe2-b809-1d457c74f524','pull_request',X'',1.79828042419133281703e+09,'done',NULL);
INSERT INTO "inbox" VALUES(116,'c0ac3c39-8a47-4de3-9701-09841126a38a','check_run',X'',1.79828042420129179958e+09,'done',NULL);
INSERT INTO "inbox" VALUES(117,'56508327-acd2-49a7-b501-734ee49f0d2f','check_run',X'',1.79828042422089552881e+09,'done',NULL);
INSERT INTO "inbox" VALUES(118,'d5523eeb-bb60-4fcf-b4e9-ea2cb6dca2c9','check_suite',X'',1.79828042423076081275e+09,'done',NULL);
INSERT INTO "inbox" VALUES(119,'9183daff-02c2-4941-b756-8dae03d7dc18','issue_comment',X'',1.79828042430081939699e+09,'done',NULL);
INSERT INTO "inbox" VALUES(120,'0def2e20-b7b9-40f2-9496-616d84145d2f','check_run',X'',1.79828042434754133225e+09,'done',NULL);
INSERT INTO "inbox" VALUES(121,'3ff6cd52-d93b-4d64-adfa-dfdba2d52cd6','issue_comment',X'',1.79828042435820031168e+09,'done',NULL);
INSERT INTO "inbox" VALUES(122,'6ad10e25-81b5-4ce8-9d28-31f79ccd7989','pull_request',X'',1.798280424363881588e+09,'done',NULL);
INSERT INTO "inbox" VALUES(123,'dd8ab1d9-ed21-40ee-b0a8-b6c6377e983d','pull_request',X'',1.79828042456774401668e+09,'done',NULL);
INSERT INTO "inbox" VALUES(124,'873757dd-8c75-4be6-a20d-d48c906bbabb','issue_comment',X'',1.79828042468614077565e+09,'done',NULL);
INSERT INTO "inbox" VALUES(125,'ecb83ce9-2fef-4227-b60b-97efaacc75b9','pull_request',X'',1.79828042469456434249e+09,'done',NULL);
INSERT INTO "inbox" VALUES(126,'20fdf5b3-5cf0-45f0-a2ac-7a04554e539b','pull_request',X'',1.79828042470723223683e+09,'done',NULL);
INSERT INTO "inbox" VALUES(127,'e0db1df4-4303-4b27-919c-1a08d20c584f','pull_request',X'',1.79828042471749067303e+09,'done',NULL);
INSERT INTO "inbox" VALUES(128,'9da088e0-bd5d-47e3-8cef-3df1514e439c','check_run',X'',1.79828042473115539551e+09,'done',NULL);
INSERT INTO "inbox" VALUES(129,'b2e51019-33e8-4d59-8b10-d456a08b35b1','check_run',X'',1.79828042475323820114e+09,'done',NULL);
INSERT INTO "inbox" VALUES(130,'7bc3b7dc-03d9-420f-9b26-9bd5a47745b7','check_suite',X'',1.79828042476221537596e+09,'done',NULL);
CREATE TABLE issue_news (
	"key" TEXT NOT NULL, 
	at DOUBLE NOT NULL, 
	closed BOOLEAN NOT NULL, 
	PRIMARY KEY ("key")
);
INSERT INTO "issue_news" VALUES('acme/kernels#1',1.79828039687998199464e+09,1);
INSERT INTO "issue_news" VALUES('acme/kernels#2',1.79828042266496300697e+09,1);
INSERT INTO "issue_news" VALUES('acme/kernels#3',1.79828042292780303952e+09,1);
CREATE TABLE jobs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	run_id BIGINT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	state TEXT NOT NULL, 
	"match" TEXT NOT NULL, 
	trusted BOOLEAN NOT NULL, 
	idle BOOLEAN NOT NULL, 
	live BOOLEAN NOT NULL, 
	queued_at DOUBLE NOT NULL, 
	turn DOUBLE NOT NULL, 
	rank DOUBLE NOT NULL, 
	not_before DOUBLE NOT NULL, 
	attempts INTEGER NOT NULL, 
	sequence INTEGER NOT NULL, 
	fingerprint TEXT NOT NULL, 
	has_logs BOOLEAN NOT NULL, 
	by_workflow BOOLEAN NOT NULL, 
	reused_from TEXT, 
	deadline DOUBLE, 
	lease TEXT, 
	lease_until DOUBLE, 
	runner_id BIGINT, 
	device_id TEXT, 
	device TEXT, 
	started_at DOUBLE, 
	ended_at DOUBLE, 
	rule TEXT NOT NULL, 
	spec TEXT NOT NULL, 
	report TEXT NOT NULL
);
INSERT INTO "jobs" VALUES(1,1,56,'done','(cpu) && kind-99838b3e0c0cb8c8df27',1,1,1,1.79828039715197396278e+09,1.79828039715197396278e+09,1.17982803971519737242e+10,0.0,0,3,'',1,0,NULL,NULL,'42e883f5ddee983834c2a41c410c96e2',1.79828046004482460015e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828039716587090497e+09,1.7982804000489242077e+09,'{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":14,"end":73}]},{"path":"tests/test_off.py","line":4,"end_line":4,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":96,"end":155}]}],"probe_runs":2}','{"probes":[{"path":"tests/test_off.py","line":2,"test":"test_fixed","outcome":"passes","runs":2,"seconds":1.0903089649999629},{"path":"tests/test_off.py","line":4,"test":"test_broken","outcome":"fails","runs":2,"failures":2,"seconds":1.1331941470000402,"message":"tests/test_off.py::test_broken: tests/test_off.py:4: assert False"}]}');
INSERT INTO "jobs" VALUES(2,2,56,'done','cpu',1,0,0,1.79828040044353842734e+09,1.79828040044353842734e+09,1.79827320044353842739e+09,0.0,0,3,'b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5',1,0,NULL,NULL,'3b4a30cfe5b1c74fd303f5e0b7542d8c',1.79828046224125719064e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828040075438213346e+09,1.7982804022440137863e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0021983350000027713},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0034581639999942126}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}]}');
INSERT INTO "jobs" VALUES(3,2,56,'done','cpu',1,0,1,1.79828040240220165257e+09,1.79828040240220165257e+09,1.79825160240220165248e+09,0.0,0,4,'b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5',1,0,NULL,NULL,'9addffaba520f4dcf668ab24359ecb87',1.79828046460813736917e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828040274588656427e+09,1.79828040462150716785e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true,"repeat":2}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.001662731999999778},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.001629248999961419}],"reruns":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.00199920199997905},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.001215183999988767}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}]}');
INSERT INTO "jobs" VALUES(4,2,56,'done','(cpu) && kind-99838b3e0c0cb8c8df27',1,1,1,1.79828040479126620293e+09,1.79828040479126620293e+09,1.17982804047912654874e+10,0.0,0,2,'',1,0,NULL,1.7983020048026077748e+09,'ebc2de7c535e5dfaf7440699721ab142',1.79828046719857597346e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1798280405.01653,1.79828040720142817493e+09,'{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":4,"end_line":4,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":96,"end":155}]}],"probe_runs":2}','{"probes":[{"path":"tests/test_off.py","line":4,"test":"test_broken","outcome":"fails","runs":2,"failures":2,"seconds":1.4066649760000018,"message":"tests/test_off.py::test_broken: tests/test_off.py:4: assert False"}]}');
INSERT INTO "jobs" VALUES(5,3,56,'done','cpu',1,0,1,1.79828040744839906693e+09,1.79828040744839906693e+09,1.79825160744839906696e+09,0.0,0,3,'b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5',1,0,NULL,NULL,'455138b006ccd48f33078ca330eba376',1.79828046918251657488e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828040766184496881e+09,1.79828040918521094319e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.003647187000069607},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.002364495999927385}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}]}');
INSERT INTO "jobs" VALUES(6,4,56,'done','cpu',1,0,1,1.79828040956478977206e+09,1.79828040956478977206e+09,1.79827320956478977197e+09,0.0,0,7,'8dd5ee5a607c9d0c19de1ec0739246f6dffb2bd12de99d25b2892cddc5d4e4e8',1,0,NULL,NULL,'58e5e8e809d416d7636b55af6a1b04a6',1.79828047370618700978e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828040994138836855e+09,1.79828041371073198313e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0040626340000926575},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.041746350000039456,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"reruns":[{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.03799323500004448,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.004334432999939963,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0051413840000122946,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"base_results":[{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.002421933000050558},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0019338299999844821},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0011799490000612423}]}');
INSERT INTO "jobs" VALUES(7,5,56,'done','cpu',1,0,1,1.79828041418401193621e+09,1.79828041418401193621e+09,1.79827321418401193616e+09,0.0,0,6,'2c7d102e39680f3b92bd6384e5c0200903994de1c92a8d5a3fa7fbf34459072e',1,0,NULL,NULL,'74012b8218073124d742f870a0202c7d',1.79828047746710109706e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828041443960905078e+09,1.79828041747056078906e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py","tests/test_c.py"]},"compare":true}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.002253579000011996},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.02261465899994164,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.006225352999990719,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"}],"reruns":[{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.02256279200003064,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.007362111000020377,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0038847409999789306,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.003282614999989164,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0035914020000973323,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.0037278769999602446,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1}],"base_results":[{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.002421933000050558},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0019338299999844821},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0011799490000612423},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.02195547600001646,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.022421308000048157,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.004039031000047544,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"}]}');
INSERT INTO "jobs" VALUES(8,6,56,'done','cpu',1,0,1,1.79828041782357573512e+09,1.79828041782357573512e+09,1.79827321782357573507e+09,0.0,0,3,'fa4a1761b19730635fe60d988a5ad0dbea1011b81efcacddf4b620f178338979',1,0,NULL,NULL,'4c2843046eb9db7de10f9b48fae9c094',1.7982804799336760044e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828041811461138729e+09,1.79828041993614244457e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"everything":true},"compare":true,"reenabled":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]"}]}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1},{"id":"tests/test_off.py::test_fixed","path":"tests/test_off.py","line":2},{"id":"tests/test_off.py::test_broken","path":"tests/test_off.py","line":3,"off":"disabled","reason":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_leased","path":"tests/test_off.py","line":5,"off":"disabled","reason":"[[driver bug]] (until #2)"},{"id":"tests/test_off.py::test_queued","path":"tests/test_off.py","line":7,"off":"disabled","reason":"[[driver bug]] (until #3)"},{"id":"tests/test_off.py::test_added","path":"tests/test_off.py","line":9,"off":"disabled","reason":"[[driver bug]] (until ACME-1)"}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.0028560060000017984},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0027341779999687787},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.021071230999950785,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False","log":">   def test_known(): assert False, ''[[old failure]]''\n                      ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[old failure]]\nE   assert False\n\ntests/test_c.py:1: AssertionError"},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.001357511000037448},{"id":"tests/test_off.py::test_broken","status":"disabled","seconds":0.0012587659999780954,"message":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_leased","status":"disabled","seconds":0.0011992739999868718,"message":"[[driver bug]] (until #2)"},{"id":"tests/test_off.py::test_queued","status":"disabled","seconds":0.0010239959999580606,"message":"[[driver bug]] (until #3)"},{"id":"tests/test_off.py::test_added","status":"disabled","seconds":0.0008975499999905878,"message":"[[driver bug]] (until ACME-1)"}],"reruns":[{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.0017025060000150916},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.001231825999980174},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.0009907649999831847},{"id":"tests/test_off.py::test_fixed","status":"passed","seconds":0.0008953259999771035}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2},{"id":"tests/test_b.py::test_lost","path":"tests/test_b.py","line":1},{"id":"tests/test_c.py::test_known","path":"tests/test_c.py","line":1},{"id":"tests/test_off.py::test_fixed","path":"tests/test_off.py","line":2,"off":"disabled","reason":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_broken","path":"tests/test_off.py","line":4,"off":"disabled","reason":"[[driver bug]] (until #1)"},{"id":"tests/test_off.py::test_leased","path":"tests/test_off.py","line":6,"off":"disabled","reason":"[[driver bug]] (until #2)"},{"id":"tests/test_off.py::test_queued","path":"tests/test_off.py","line":8,"off":"disabled","reason":"[[driver bug]] (until #3)"}],"base_results":[{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.02195547600001646,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.022421308000048157,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_c.py::test_known","status":"failed","seconds":0.004039031000047544,"message":"tests/test_c.py:1: AssertionError: [[old failure]]\nassert False"},{"id":"tests/test_b.py::test_lost","status":"passed","seconds":0.002209566000033192}],"reenabled":["tests/test_off.py::test_fixed"]}');
INSERT INTO "jobs" VALUES(9,7,56,'done','cpu',1,0,1,1.79828042028282499313e+09,1.79828042028282499313e+09,1.79827322028282499317e+09,0.0,0,4,'3aeefc14f689ecb65d5dcd415e0a9051c1f0d8f01e5ceda7021f8275397f964d',1,0,NULL,NULL,'19540fb08cabb4e04d8c8099e83d9a6c',1.79828048228886604306e+09,1,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.7982804205940825939e+09,1.79828042229233860975e+09,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.001566903000025377},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.025883268000029602,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"reruns":[{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.022514091000061853,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.0022538690000146744,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"},{"id":"tests/test_a.py::test_two","status":"failed","seconds":0.002152929999965636,"message":"tests/test_a.py:2: AssertionError: [[new failure]]\nassert False","log":">   def test_two(): assert False, ''[[new failure]]''\n                    ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^\nE   AssertionError: [[new failure]]\nE   assert False\n\ntests/test_a.py:2: AssertionError"}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py","line":1},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py","line":2}],"base_results":[{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.002421933000050558},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0019338299999844821},{"id":"tests/test_a.py::test_two","status":"passed","seconds":0.0011799490000612423}]}');
INSERT INTO "jobs" VALUES(10,8,56,'running','(cpu) && kind-99838b3e0c0cb8c8df27',1,1,1,1.79828042271522140502e+09,1.79828042271522140502e+09,1.1798280422715221405e+10,0.0,0,0,'',1,0,NULL,NULL,'bacf983bc4d5810d15de9c8b549825d0',1.79828048289584612852e+09,2,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828042289584612845e+09,NULL,'{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":6,"end_line":6,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":187,"end":246}]}],"probe_runs":2}','{}');
INSERT INTO "jobs" VALUES(11,8,56,'queued','(cpu) && kind-99838b3e0c0cb8c8df27',1,1,1,1.79828042299456954001e+09,1.79828072299456953996e+09,1.17982807229945697781e+10,0.0,0,0,'',1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":8,"end_line":8,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":270,"end":329}]}],"probe_runs":2}','{}');
INSERT INTO "jobs" VALUES(12,9,56,'running','cpu',1,0,1,1.79828042326039981837e+09,1.79828042326039981837e+09,1.79827322326039981846e+09,0.0,0,1,'e69f6a6d61fff867cd34ed367cb08ebd2a90290f1038281fd7acfdd151b27177',1,0,NULL,NULL,'760830dbed3c379ab702bc9c1d112170',1.79828048341521167753e+09,3,'host','{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}',1.79828042339205360416e+09,NULL,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{}');
INSERT INTO "jobs" VALUES(13,10,56,'queued','cpu',1,0,1,1.79828042362432932851e+09,1.79828042362432932851e+09,1.79827322362432932855e+09,0.0,0,0,'74fd8fa962991dbfb30fbb1e8f3c97f566b5ea3e2c96f970d5796f367da66569',1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{}');
INSERT INTO "jobs" VALUES(14,10,56,'queued','(cpu) && kind-99838b3e0c0cb8c8df27',1,1,1,1.79828042383419966698e+09,1.79828042383419966698e+09,11798280423.8342,0.0,0,0,'',1,0,NULL,1.79830202383614635467e+09,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"match":"(cpu) && kind-99838b3e0c0cb8c8df27"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{},"probes":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":14,"end":73}]}],"probe_runs":2}','{}');
INSERT INTO "jobs" VALUES(15,11,56,'queued','cpu',0,0,1,1.79828042432952404016e+09,1.79828042432952404016e+09,1.79827322432952404021e+09,0.0,0,0,'c7d04ef588d3d4ad0ca58aff3540f833772527727c4f1a9b0d6ccf6703ea1d4e',1,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,NULL,'{"match":"cpu"}','{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true}','{}');
CREATE TABLE markers (
	repository_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	marker TEXT NOT NULL, 
	blob TEXT NOT NULL, 
	first_seen DOUBLE NOT NULL, 
	changed_at DOUBLE NOT NULL, 
	statuses TEXT NOT NULL, 
	stage TEXT NOT NULL, 
	finding TEXT NOT NULL, 
	cleared_at DOUBLE, 
	PRIMARY KEY (repository_id, "key")
);
INSERT INTO "markers" VALUES(56,'56e40ba83ec81e882958','{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":14,"end":73}]}','b1a8572e0c0001b1745ec3b57115dc956517b777',1.79828039672413420675e+09,1.79828039672413420675e+09,'[{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/1","trail":["acme/kernels#1"]}]','ready','passed every run on cpu with declared 1.0',1.7982803969030990601e+09);
INSERT INTO "markers" VALUES(56,'7429f78fb30ed96bb9c9','{"path":"tests/test_off.py","line":4,"end_line":4,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":96,"end":155}]}','b1a8572e0c0001b1745ec3b57115dc956517b777',1.79828039672413420675e+09,1.79828039672413420675e+09,'[{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/1","trail":["acme/kernels#1"]}]','cleared','still fails on cpu with declared 1.0',1.7982803969030990601e+09);
INSERT INTO "markers" VALUES(56,'97a6540635e7fe03e97d','{"path":"tests/test_off.py","line":6,"end_line":6,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":187,"end":246}]}','b1a8572e0c0001b1745ec3b57115dc956517b777',1.79828039672413420675e+09,1.79828039672413420675e+09,'[{"blocker":"acme/kernels#2","state":"completed","title":"[[second blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/2","trail":["acme/kernels#2"]}]','cleared','',1.79828042269504570962e+09);
INSERT INTO "markers" VALUES(56,'29f0fc6061d08e7d20ee','{"path":"tests/test_off.py","line":8,"end_line":8,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":270,"end":329}]}','b1a8572e0c0001b1745ec3b57115dc956517b777',1.79828039672413420675e+09,1.79828039672413420675e+09,'[{"blocker":"acme/kernels#3","state":"completed","title":"[[third blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/3","trail":["acme/kernels#3"]}]','cleared','',1.79828042297184824945e+09);
CREATE TABLE merge_groups (
	repository_id BIGINT NOT NULL, 
	head_sha TEXT NOT NULL, 
	head_ref TEXT NOT NULL, 
	base_ref TEXT NOT NULL, 
	destroyed BOOLEAN NOT NULL, 
	PRIMARY KEY (repository_id, head_sha)
);
INSERT INTO "merge_groups" VALUES(56,'8ffa0610c63b83c9ca201140f571b6a6909df4fd','refs/heads/gh-readonly-queue/main/pr-5-d7997637fbea8428ac8db07317e6240c84648639','refs/heads/main',0);
CREATE TABLE offers (
	repository_id BIGINT NOT NULL, 
	"key" TEXT NOT NULL, 
	digest TEXT NOT NULL, 
	commits TEXT NOT NULL, 
	declined BOOLEAN NOT NULL, 
	number BIGINT, 
	PRIMARY KEY (repository_id, "key")
);
CREATE TABLE probes (
	repository_id BIGINT NOT NULL, 
	marker_key TEXT NOT NULL, 
	place TEXT NOT NULL, 
	cell TEXT NOT NULL, 
	result TEXT NOT NULL, 
	head_sha TEXT NOT NULL, 
	as_of DOUBLE NOT NULL, 
	asked_at DOUBLE NOT NULL, 
	ended_at DOUBLE NOT NULL, 
	device TEXT, 
	PRIMARY KEY (repository_id, marker_key, place)
);
INSERT INTO "probes" VALUES(56,'56e40ba83ec81e882958','113147aa3a8d9151b3ee','["unit","cpu","default"]','{"path":"tests/test_off.py","line":2,"test":"test_fixed","outcome":"passes","runs":2,"seconds":1.0903089649999629}','d7997637fbea8428ac8db07317e6240c84648639',1.7982803971489191055e+09,1.79828039715197396278e+09,1.7982804000489242077e+09,'{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}');
INSERT INTO "probes" VALUES(56,'7429f78fb30ed96bb9c9','113147aa3a8d9151b3ee','["unit","cpu","default"]','{"path":"tests/test_off.py","line":4,"test":"test_broken","outcome":"fails","runs":2,"failures":2,"seconds":1.1331941470000402,"message":"tests/test_off.py::test_broken: tests/test_off.py:4: assert False"}','d7997637fbea8428ac8db07317e6240c84648639',1.7982803971489191055e+09,1.79828039715197396278e+09,1.7982804000489242077e+09,'{"id":"host","name":"host","driver":"declared","driver_version":"1.0","features":["cpu","declared","linux"]}');
CREATE TABLE pulls (
	repository_id BIGINT NOT NULL, 
	number BIGINT NOT NULL, 
	title TEXT NOT NULL, 
	author TEXT NOT NULL, 
	open BOOLEAN NOT NULL, 
	draft BOOLEAN NOT NULL, 
	urgency TEXT NOT NULL, 
	settled TEXT NOT NULL, 
	label_choices TEXT NOT NULL, 
	last_label_event BIGINT NOT NULL, 
	PRIMARY KEY (repository_id, number)
);
INSERT INTO "pulls" VALUES(56,5,'[[passing]]','maintainer',1,0,'high','2026-12-26T10:20:04Z c6b0c2bd47379772cc21736b8e9accdb2e3ac1ca main True','{"urgency_low":false,"urgency_normal":false,"urgency_high":true,"urgency_blocker":false}',105);
INSERT INTO "pulls" VALUES(56,6,'[[failing]]','maintainer',1,0,'normal','2026-12-26T10:20:14Z 6ad2693dafd30e9c558fbb43a67f78747c3db9f0 main True','{}',140);
INSERT INTO "pulls" VALUES(56,7,'[[losing]]','maintainer',1,0,'normal','2026-12-26T10:20:22Z 87c6047191b9a8ecdd50e1896231e152ccec255e main True','{}',176);
INSERT INTO "pulls" VALUES(56,8,'[[overridden]]','maintainer',1,0,'normal','2026-12-26T10:20:22Z ef17123678c1e2536aa423e840db650398a58b6c main True','{}',194);
INSERT INTO "pulls" VALUES(56,9,'[[running]]','maintainer',1,0,'normal','2026-12-26T10:20:23Z b29aa3998b6a4531d05dd46302a157567cc3d326 main True','{}',237);
INSERT INTO "pulls" VALUES(56,10,'[[queued]]','maintainer',1,0,'normal','2026-12-26T10:20:23Z 4d1aec78bff56724e11145c93c9fedd6f6bc2aef main True','{}',252);
INSERT INTO "pulls" VALUES(56,11,'[[approved]]','outsider',1,0,'normal','2026-12-26T10:20:24Z 00242c97a130a3219b722aff04bc69d12bae3a05 main True','{}',284);
INSERT INTO "pulls" VALUES(56,12,'[[held]]','outsider',1,0,'normal','2026-12-26T10:20:24Z 81df9ba398069ba16f76ceee997d132839db2671 main True','{}',297);
CREATE TABLE report_pieces (
	job_id BIGINT NOT NULL, 
	sequence INTEGER NOT NULL, 
	piece TEXT NOT NULL, 
	PRIMARY KEY (job_id, sequence)
);
INSERT INTO "report_pieces" VALUES(12,1,'{"planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py"},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py"}],"results":[{"id":"tests/test_a.py::test_one","status":"passed","seconds":0.5}],"compared":true,"base_planned":[{"id":"tests/test_a.py::test_one","path":"tests/test_a.py"},{"id":"tests/test_a.py::test_two","path":"tests/test_a.py"}]}');
CREATE TABLE repositories (
	id BIGINT NOT NULL, 
	installation_id BIGINT NOT NULL, 
	full_name TEXT NOT NULL, 
	private BOOLEAN NOT NULL, 
	default_branch TEXT NOT NULL, 
	clone_url TEXT NOT NULL, 
	html_url TEXT NOT NULL, 
	active BOOLEAN NOT NULL, 
	PRIMARY KEY (id)
);
INSERT INTO "repositories" VALUES(56,62,'acme/kernels',0,'main','http://127.0.0.1:45651/acme/kernels.git','http://127.0.0.1:45651/acme/kernels',1);
CREATE TABLE runners (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	name TEXT NOT NULL, 
	token_hash TEXT NOT NULL, 
	revoked BOOLEAN NOT NULL, 
	created_at DOUBLE NOT NULL, 
	job_id BIGINT
);
INSERT INTO "runners" VALUES(1,'real-runner','00b36dfc7eff95557622ec2a8b0c2e89e11b2cef4199453e35ae4a5edc729a78',0,1.79828039686290550233e+09,NULL);
INSERT INTO "runners" VALUES(2,'probing-runner','55a6632d09ca298e6bf7ab8810f8175a281748836fa4ee39141a936fdabacf15',0,1.79828039686710953711e+09,NULL);
INSERT INTO "runners" VALUES(3,'busy-runner','e5cab6b7f3765b05e3b63b308d19d4acd83568246c0bf14ac6b268360a17f882',0,1.79828039687003016474e+09,NULL);
INSERT INTO "runners" VALUES(4,'idle-runner','6a41ce9cc64c262554ed28c2a0989eda71f5055d1dbbfc077a1a600f3cbd8980',0,1.79828039687287211416e+09,NULL);
INSERT INTO "runners" VALUES(5,'revoked-runner','178fa949b865960478843ee696cd388c866c30d83181504601e63e8629fb2711',1,1.79828039687548899647e+09,NULL);
CREATE TABLE runs (
	id INTEGER NOT NULL PRIMARY KEY AUTOINCREMENT, 
	kind TEXT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	subject TEXT NOT NULL, 
	head_sha TEXT NOT NULL, 
	base_ref TEXT NOT NULL, 
	created_at DOUBLE NOT NULL, 
	config TEXT NOT NULL, 
	"plan" TEXT NOT NULL, 
	current BOOLEAN NOT NULL, 
	started BOOLEAN NOT NULL, 
	paused BOOLEAN NOT NULL, 
	round INTEGER NOT NULL, 
	headline TEXT NOT NULL, 
	check_open BOOLEAN NOT NULL, 
	claims_fix BOOLEAN NOT NULL, 
	base_sha TEXT, 
	obstacle TEXT, 
	approved_by TEXT, 
	override TEXT, 
	conclusion TEXT, 
	decided_at DOUBLE, 
	notes TEXT
);
INSERT INTO "runs" VALUES(1,'tracking',56,'default branch','d7997637fbea8428ac8db07317e6240c84648639','main',1.7982803971489191055e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{}',0,1,1,0,'Probing disabled tests',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(2,'pull',56,'5','c6b0c2bd47379772cc21736b8e9accdb2e3ac1ca','main',1.79828040043174529078e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"d1f06047130e01d5e8da6b404ec7934c48ae6e6954013d31010616b6fe2b6326"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}',1,1,0,1,'2 tests passed',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,'success',1.79828040466557765005e+09,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(3,'merge_group',56,'8ffa0610c63b83c9ca201140f571b6a6909df4fd','8ffa0610c63b83c9ca201140f571b6a6909df4fd','main',1.79828040744071221347e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"b7a72f98543f5fdd057899a6e9a1f3c836c11fe932cfa04cf2b0ffcd1ab105a5"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"d1f06047130e01d5e8da6b404ec7934c48ae6e6954013d31010616b6fe2b6326"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}',1,1,0,0,'2 tests passed',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,'success',1.79828040922388195988e+09,NULL);
INSERT INTO "runs" VALUES(4,'pull',56,'6','f8b580b4c34da4fecf18ca56013c0b9af3a3a6ba','main',1.79828040955454516404e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"8dd5ee5a607c9d0c19de1ec0739246f6dffb2bd12de99d25b2892cddc5d4e4e8"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"fe91785911206ed6362feb3b91ca31dec5a20012aa7addfabcc4583a7d0c5e04"}}},"files":[["tests/test_a.py","tests/test_a.py"]],"erased":{"tests/test_a.py":{"fewer":["pass"]}}}',0,1,0,0,'1 of 2 tests failed',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,'failure',1.79828041377472710614e+09,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(5,'pull',56,'6','6ad2693dafd30e9c558fbb43a67f78747c3db9f0','main',1.79828041417254781719e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py","tests/test_c.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"2c7d102e39680f3b92bd6384e5c0200903994de1c92a8d5a3fa7fbf34459072e"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py","tests/test_c.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"},{"id":"tests/test_c.py","path":"tests/test_c.py","reason":"tests/test_c.py changed"}],"fingerprint":"cc9730afbd75d08be27d439ed6ca2eb544f94c20ad288936815d380a8c6b0cb3"}}},"files":[["tests/test_a.py","tests/test_a.py"],["tests/test_c.py","tests/test_c.py"]],"erased":{"tests/test_a.py":{"fewer":["pass"]}}}',1,1,0,0,'1 of 3 tests failed',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,'failure',1.79828041751891613006e+09,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(6,'pull',56,'7','87c6047191b9a8ecdd50e1896231e152ccec255e','main',1.79828041781360316274e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"everything":true},"compare":true,"reenabled":[{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]"}]},"device":{"match":"cpu"},"fingerprint":"fa4a1761b19730635fe60d988a5ad0dbea1011b81efcacddf4b620f178338979"}],"affected":{"suites":{"unit":{"selection":{"everything":true},"whole_reason":"test config changed: tests/conftest.py","config_changed":true,"fingerprint":"47c0c27548621187f1ee65aa749e4a21f183002ef01ae95edf383712b1f6a179"}}},"files":[[null,"tests/conftest.py"],["tests/test_off.py","tests/test_off.py"]],"marker_changes":[{"change":"removed","marker":{"path":"tests/test_off.py","line":2,"end_line":2,"test":"test_fixed","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]"}},{"change":"added","marker":{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["ACME-1"],"reason":"[[driver bug]]"}}],"own_guards":[{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"guard","form":"python-alias","scope":"test","reason":"pytest.mark.disabled"}],"restated":[{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["ACME-1"],"reason":"[[driver bug]]"}]}',1,1,0,0,'1 test stopped running',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,'action_required',1.79828041997231197353e+09,'{"closes":[],"awaiting":[],"touched":[{"path":"tests/test_off.py","line":3,"end_line":3,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":37,"end":96}]},{"path":"tests/test_off.py","line":5,"end_line":5,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":128,"end":187}]},{"path":"tests/test_off.py","line":7,"end_line":7,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":211,"end":270}]},{"path":"tests/test_off.py","line":9,"end_line":9,"test":"test_added","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["ACME-1"],"reason":"[[driver bug]]","removal":[{"start":294,"end":357}]}],"cleared":[[{"path":"tests/test_off.py","line":3,"end_line":3,"test":"test_broken","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#1"],"reason":"[[driver bug]]","removal":[{"start":37,"end":96}]},[{"blocker":"acme/kernels#1","state":"completed","title":"[[first blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/1","trail":["acme/kernels#1"]}]],[{"path":"tests/test_off.py","line":5,"end_line":5,"test":"test_leased","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#2"],"reason":"[[driver bug]]","removal":[{"start":128,"end":187}]},[{"blocker":"acme/kernels#2","state":"completed","title":"[[second blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/2","trail":["acme/kernels#2"]}]],[{"path":"tests/test_off.py","line":7,"end_line":7,"test":"test_queued","kind":"disabled","form":"pytest-mark-disabled","scope":"test","blockers":["acme/kernels#3"],"reason":"[[driver bug]]","removal":[{"start":211,"end":270}]},[{"blocker":"acme/kernels#3","state":"completed","title":"[[third blocker]]","url":"http://127.0.0.1:45651/acme/kernels/issues/3","trail":["acme/kernels#3"]}]]]}');
INSERT INTO "runs" VALUES(7,'pull',56,'8','ef17123678c1e2536aa423e840db650398a58b6c','main',1.7982804202736332416e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"3aeefc14f689ecb65d5dcd415e0a9051c1f0d8f01e5ceda7021f8275397f964d"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"3abf8e8f0368d0ac9a09e43ca433c0f7944618abbd3989f008e4f587ec179ed1"}}},"files":[["tests/test_a.py","tests/test_a.py"]],"erased":{"tests/test_a.py":{"fewer":["pass"]}}}',1,1,0,0,'Overridden by maintainer: 1 of 2 tests failed',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,'{"by":"maintainer","reason":"[[accepted risk]]","accepted":["failed unit/cpu/default tests/test_a.py::test_two"]}','success',1.79828042244358897211e+09,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(8,'tracking',56,'default branch','d7997637fbea8428ac8db07317e6240c84648639','main',1.79828042271304750442e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{}',1,1,1,0,'Probing disabled tests',0,0,NULL,NULL,NULL,NULL,NULL,NULL,NULL);
INSERT INTO "runs" VALUES(9,'pull',56,'9','b29aa3998b6a4531d05dd46302a157567cc3d326','main',1.79828042325071263312e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"e69f6a6d61fff867cd34ed367cb08ebd2a90290f1038281fd7acfdd151b27177"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"4d7a528fd1bfa5a133874bbce1049d01cc04a1a6b79b6c02131b9416c7b6991a"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}',1,1,0,0,'Testing',1,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,NULL,NULL,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(10,'pull',56,'10','4d1aec78bff56724e11145c93c9fedd6f6bc2aef','main',1.79828042361582159992e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"74fd8fa962991dbfb30fbb1e8f3c97f566b5ea3e2c96f970d5796f367da66569"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"c04c2699302e84fc5cae283611c1cae1e177241a7aae7754e10a826c676b9ddd"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}',1,1,0,0,'Testing',1,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,NULL,NULL,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(11,'pull',56,'11','00242c97a130a3219b722aff04bc69d12bae3a05','main',1.79828042413720464703e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"c7d04ef588d3d4ad0ca58aff3540f833772527727c4f1a9b0d6ccf6703ea1d4e"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"17639dcbe2bbf3ec0970c02000054e9f15eba306fa585aa33409cd6a5d13be7e"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}',1,1,0,0,'Testing',1,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,'maintainer',NULL,NULL,NULL,'{"closes":[],"awaiting":[],"touched":[]}');
INSERT INTO "runs" VALUES(12,'pull',56,'12','81df9ba398069ba16f76ceee997d132839db2671','main',1.79828042466096615793e+09,'{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','{"jobs":[{"spec":{"cell":["unit","cpu","default"],"suite":{"type":"pytest","root":"tests","devices":["cpu"]},"base_suite":{"type":"pytest","root":"tests","devices":["cpu"]},"selection":{"paths":["tests/test_a.py"]},"compare":true},"device":{"match":"cpu"},"fingerprint":"4816262cb3a7843fe96edffba4be514835b4661ce2b738e39b26b53ef4feb636"}],"affected":{"suites":{"unit":{"selection":{"paths":["tests/test_a.py"]},"tests":[{"id":"tests/test_a.py","path":"tests/test_a.py","reason":"tests/test_a.py changed"}],"fingerprint":"c5bf261f944612e4ae1d62ba1a007be19ed4670187b8bd50a44b914b1734ad80"}}},"files":[["tests/test_a.py","tests/test_a.py"]]}',1,0,0,0,'Waiting for a maintainer''s approval',0,0,'d7997637fbea8428ac8db07317e6240c84648639',NULL,NULL,NULL,'action_required',1.79828042469241929056e+09,'{"closes":[],"awaiting":[],"touched":[]}');
CREATE TABLE tasks (
	kind TEXT NOT NULL, 
	repository_id BIGINT NOT NULL, 
	subject TEXT NOT NULL, 
	failures INTEGER NOT NULL, 
	set_aside BOOLEAN NOT NULL, 
	due_at DOUBLE, 
	locked_by TEXT, 
	locked_until DOUBLE, 
	error TEXT, 
	PRIMARY KEY (kind, repository_id, subject)
);
INSERT INTO "tasks" VALUES('installations',0,'',0,0,1.79828099660942506785e+09,NULL,NULL,NULL);
INSERT INTO "tasks" VALUES('leases',0,'',0,0,1.79828042675390028948e+09,NULL,NULL,NULL);
INSERT INTO "tasks" VALUES('redelivery',0,'',0,0,1.79828099660266590119e+09,NULL,NULL,NULL);
INSERT INTO "tasks" VALUES('retention',0,'',0,0,1.79828399659964895248e+09,NULL,NULL,NULL);
INSERT INTO "tasks" VALUES('pull',56,'9',0,0,1.7982806933630421162e+09,NULL,NULL,NULL);
INSERT INTO "tasks" VALUES('pull',56,'10',0,0,1.79828069383614635471e+09,NULL,NULL,NULL);
INSERT INTO "tasks" VALUES('pull',56,'11',0,0,1.79828069438833642009e+09,NULL,NULL,NULL);
CREATE TABLE trackers (
	repository_id BIGINT NOT NULL, 
	repo TEXT NOT NULL, 
	head_sha TEXT NOT NULL, 
	config TEXT NOT NULL, 
	left_out TEXT NOT NULL, 
	issue_digest TEXT NOT NULL, 
	issue_written_at DOUBLE NOT NULL, 
	issue_number BIGINT, 
	PRIMARY KEY (repository_id)
);
INSERT INTO "trackers" VALUES(56,'{"id":56,"installation_id":62,"full_name":"acme/kernels","private":false,"default_branch":"main","clone_url":"http://127.0.0.1:45651/acme/kernels.git","html_url":"http://127.0.0.1:45651/acme/kernels"}','d7997637fbea8428ac8db07317e6240c84648639','{"suites":{"unit":{"type":"pytest","root":"tests","devices":["cpu"]}},"disabled":{"probe_runs":2,"probe_budget_minutes":0.0}}','[]','91e1750d30ba6afc2fbf',1.79828042274268507958e+09,4);
CREATE INDEX blockers_answered_by ON blockers (answered_by);
CREATE INDEX blockers_key ON blockers ("key");
CREATE UNIQUE INDEX commands_origin ON commands (origin);
CREATE INDEX commands_subject ON commands (repository_id, kind, subject);
CREATE INDEX dispatches_job ON dispatches (job_id);
CREATE INDEX dispatches_open ON dispatches (open, repository_id);
CREATE INDEX github_writes_installation ON github_writes (installation_id, at);
CREATE UNIQUE INDEX inbox_delivery ON inbox (delivery);
CREATE INDEX inbox_state ON inbox (state, id);
CREATE INDEX jobs_demand ON jobs (state, repository_id, "match", trusted, idle, not_before);
CREATE INDEX jobs_holder ON jobs (runner_id, state);
CREATE UNIQUE INDEX jobs_lease ON jobs (lease);
CREATE INDEX jobs_order ON jobs (state, rank);
CREATE INDEX jobs_run ON jobs (run_id);
CREATE UNIQUE INDEX runners_token ON runners (token_hash);
CREATE INDEX runs_commit ON runs (repository_id, head_sha);
CREATE INDEX runs_subject ON runs (repository_id, kind, subject);
CREATE INDEX tasks_due ON tasks (due_at);
CREATE INDEX tasks_locked ON tasks (locked_until);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('inbox',130);
INSERT INTO "sqlite_sequence" VALUES('runners',5);
INSERT INTO "sqlite_sequence" VALUES('runs',12);
INSERT INTO "sqlite_sequence" VALUES('jobs',15);
INSERT INTO "sqlite_sequence" VALUES('commands',8);
COMMIT;
