BEGIN TRANSACTION;
CREATE TABLE batched (
            key TEXT PRIMARY KEY, batch INTEGER NOT NULL REFERENCES batches) WITHOUT ROWID;
CREATE TABLE batches (
            number INTEGER PRIMARY KEY AUTOINCREMENT, mark TEXT NOT NULL,
            submitted_at REAL NOT NULL, provider_id TEXT);
CREATE TABLE item_sets (digest TEXT PRIMARY KEY, items BLOB NOT NULL);
INSERT INTO "item_sets" VALUES('bb6c032b8dd86d30cd5e777c33a3bcf4dfc0dd7b2f30ad01663358377049f8d9',X'AB48439BB503E115737BB0E9A7C04A1B26B628A40218CF3286853DD5442F6C5D4B8717E49AAECA7B91DC3944284EF584FEE2B3D0C933A99350807E3FEA47409741FDE78370B9D3A6EE6E87A4258DF7C13AEC0D4C8DFCAFDCA8614FE9185661E3');
CREATE TABLE replies (
            key TEXT PRIMARY KEY, reply TEXT NOT NULL, latency REAL, batch INTEGER NOT NULL,
            received_at REAL NOT NULL);
INSERT INTO "replies" VALUES('79c724cebf2e3aefa15a26f33538abf612f2f903e000f83e5b34cb93fb387292','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.79827250819681453697e+09);
INSERT INTO "replies" VALUES('863368b6edb4a4624bad1d02b3eac6952c7079ccec68cf1c32a259dd3b1b7013','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.79827250819689369197e+09);
INSERT INTO "replies" VALUES('f9665b958ad2145e827d1b78536ffa4d6e0299e90edfcf2133f63b6bf0010739','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.798272508196906805e+09);
INSERT INTO "replies" VALUES('5a50e6bf7a48699387af378e5be022d83ac226c960ee69f059e284f6a198cf75','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.7982725081969158649e+09);
INSERT INTO "replies" VALUES('4fcb6e82a059e8ee68e5c77fee1ff4a9ee5288a24ef8653276712ec61e3d9bc0','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.79827250819692587846e+09);
INSERT INTO "replies" VALUES('3d8af0f62ae4f5a2a62f0c288659e001637e63adec6a1938f0f9b7f00909b813','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.7982725081969349384e+09);
INSERT INTO "replies" VALUES('9ff2387b4e0a5f4d791c2014350cdc2878b6965fec4f9b07227ceff4c5b435a8','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.79827250819694352147e+09);
INSERT INTO "replies" VALUES('da528573d116d7190cd376ca93a16d72b27870deda8f7d47ac9e94db59fed62d','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.7982725081969540119e+09);
INSERT INTO "replies" VALUES('a46a77089dbd67b50d8f85ab79f511b058017f8d43e90a3020f98ff7f3147409','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.7982725081969628334e+09);
INSERT INTO "replies" VALUES('2c8f4f538f206d17f1c50c3ac4d2e581fb54a564c211c8b24d379cf9f47f10dc','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.79827250819697213174e+09);
INSERT INTO "replies" VALUES('c7d5b9941669eeab7edce39ea9ba1a8da9f291116145444e417f06fa5155eba2','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.7982725081969807148e+09);
INSERT INTO "replies" VALUES('5360067f996355448f27f106beaaad043677f599f9a8994b9eb3c3585d31cd3d','{"scores":[0.0]}',6.34595000216601616864e-05,0,1.79827250819698953631e+09);
INSERT INTO "replies" VALUES('c6c2c07e8bf35d4c0e37d4ebff5362a85f2bc20417a986f6d1e4c5007a1f93d6','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":487,"completion_tokens":20}}',8.25929729000563384033e-01,0,1.79827250823353409765e+09);
INSERT INTO "replies" VALUES('e08f1c143e21bb5d6357369f1fa2018b7b3e26034d07bcf153d5b4f495ade6c1','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":491,"completion_tokens":20}}',5.24172280001948820427e-02,0,1.79827250824187374117e+09);
INSERT INTO "replies" VALUES('41baafce3e279a84a3c6952ad91097afbfc95ca3637a5e751618edbb8ad359cb','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":492,"completion_tokens":20}}',4.87341219995869323611e-02,0,1.79827250824234294887e+09);
INSERT INTO "replies" VALUES('f0ee98f25319191168dea1a4450017c41a2dce04f3d30743e9016700a17a47fb','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":492,"completion_tokens":20}}',5.06825250004112604074e-02,0,1.79827250824269127844e+09);
INSERT INTO "replies" VALUES('c751087c503bd042c92d6600436eaea7d6685c4eff9ae1a5d8caaf9067fa6547','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":493,"completion_tokens":20}}',4.88244759999361122027e-02,0,1.79827250824303364754e+09);
INSERT INTO "replies" VALUES('8b0dbbe5cfef1dade262df83fa7b7c7c588f908e51bb0b5e6aad899c111d3359','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":493,"completion_tokens":20}}',0.048757655999907,0,1.79827250824335312844e+09);
INSERT INTO "replies" VALUES('5168960b9d322374d018db6791b73fde0c617f60451bb24374c7b40581d20a3b','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":494,"completion_tokens":20}}',4.87471099995673284865e-02,0,1.798272508243673563e+09);
INSERT INTO "replies" VALUES('122c866235aca4372ba4f2c7547816e97b88ae7076d3e278a9fc3fe2967eff61','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":494,"completion_tokens":20}}',4.88023030002295854501e-02,0,1.79827250824403142926e+09);
INSERT INTO "replies" VALUES('93a971b7d5fda7c9f13c73802e479b10c4f5b4e72fa0564cde4131f7631d866a','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":495,"completion_tokens":20}}',2.47823050003717071376e-02,0,1.79827250825887227062e+09);
INSERT INTO "replies" VALUES('a3a0c3a894c99797cff3aebe13ba0cb873dd87a75f0fbc78f5f11b63f677c0d3','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":495,"completion_tokens":20}}',1.49453980002363095991e-02,0,1.79827250825943207738e+09);
INSERT INTO "replies" VALUES('2fa44d0780cfd9d1232cdfe00740d8502e53156ae76925cbd820f17e4f20dd08','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":497,"completion_tokens":20}}',9.68134400045528309419e-03,0,1.79827250825970339775e+09);
INSERT INTO "replies" VALUES('c234f7ee9c326f9c740452334b1d13f42e800edc72cb3f8ccaa94276f24b729c','{"id":"reply","model":"m","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":497,"completion_tokens":20}}',8.94015999983821529895e-03,0,1.79827250825995445249e+09);
CREATE TABLE retirements (
            endpoint TEXT, model TEXT, retires_on TEXT, PRIMARY KEY (endpoint, model));
CREATE TABLE trials (
            judge TEXT, item_set TEXT REFERENCES item_sets, labels TEXT, round TEXT,
            settings TEXT NOT NULL, verdicts BLOB, name TEXT NOT NULL, tried_at REAL NOT NULL,
            PRIMARY KEY (judge, item_set, labels, round));
INSERT INTO "trials" VALUES('4456bb4e0861a2cde9091f9f1bd1fdabb6fb079c296e77790a280cd09aada109','bb6c032b8dd86d30cd5e777c33a3bcf4dfc0dd7b2f30ad01663358377049f8d9','996dd3039c55e19dfcf7909a2ef33ba3e718fd7b255ed7760f167d6e6884a3ad','','4456bb4e0861a2cde9091f9f1bd1fdabb6fb079c296e77790a280cd09aada109',NULL,'chat',1.7982725083654079437e+09);
INSERT INTO "trials" VALUES('24ec8c49e42342e49f1be8f1a1065f2468e48c90eb9e9ea7c27696fdc67c571d','bb6c032b8dd86d30cd5e777c33a3bcf4dfc0dd7b2f30ad01663358377049f8d9','996dd3039c55e19dfcf7909a2ef33ba3e718fd7b255ed7760f167d6e6884a3ad','','24ec8c49e42342e49f1be8f1a1065f2468e48c90eb9e9ea7c27696fdc67c571d',NULL,'overlap',1.79827250836545276648e+09);
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 1;
