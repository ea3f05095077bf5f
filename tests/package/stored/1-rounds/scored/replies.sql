BEGIN TRANSACTION;
CREATE TABLE batched (
            key TEXT PRIMARY KEY, batch INTEGER NOT NULL REFERENCES batches) WITHOUT ROWID;
CREATE TABLE batches (
            number INTEGER PRIMARY KEY AUTOINCREMENT, mark TEXT NOT NULL,
            submitted_at REAL NOT NULL, provider_id TEXT);
CREATE TABLE item_sets (digest TEXT PRIMARY KEY, items BLOB NOT NULL);
CREATE TABLE replies (
            key TEXT PRIMARY KEY, reply TEXT NOT NULL, latency REAL, batch INTEGER NOT NULL,
            received_at REAL NOT NULL);
INSERT INTO "replies" VALUES('85b0f875355de06837f979fde44149a544d18fbf799d97bb4c5682fb10af8763','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('f487968802e47c850201496191b447ab41e3f4c134a2a0c9e4882f8d4aa5814e','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('08ffa396a2c946fbc31d1450556449e97405521fdae6de920b90979b9b58bf25','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('1fae534f0241eaab19377452d48ea116442e6a5bff15ee34618ea59c9c0c1bc7','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":472,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('fe86bb59d7219450c7fba63cdea917777cfe7882d69cdf499eb8e6cbfd06a841','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('3c1fccf060462bfc267cfec063b3957b851c3cc77f968eebb4e484fb362ef8e2','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('182507c5c25fa249b22f6d7b6dab5a8682c4df9e2d098e09e87c0299d06de80f','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('4af4ef575e8728385ff2372f56899acce2bb1ad6c69b7c4b8a55f9a435bbcf8f','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":472,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('b79f7f01e4c6798fbad9b701e3a05efb0017d343e237bc5cbbcce211e1ba8c88','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('6dee3734486872ea2b09153a5ffe5687935183139984ff9fb05de330f4bc4cec','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('ba3efe117f662ff3b6cea47bcf20eafb5b9be2f099c4445d2ca0429182cc14df','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"fail\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":477,"completion_tokens":20}}',0.25,0,1737806400.0);
INSERT INTO "replies" VALUES('9112e77fd23f87514eb65e41e17ccc0ad296eaf425226b32ecf2ee95ebfa3fd6','{"id":"reply","model":"a","object":"chat.completion","choices":[{"index":0,"message":{"role":"assistant","content":"{\"explanation\": \"Scripted.\", \"verdict\": \"pass\"}"},"finish_reason":"stop","logprobs":null}],"usage":{"prompt_tokens":472,"completion_tokens":20}}',0.25,0,1737806400.0);
CREATE TABLE retirements (
            endpoint TEXT, model TEXT, retires_on TEXT, PRIMARY KEY (endpoint, model));
CREATE TABLE trials (
            judge TEXT, item_set TEXT REFERENCES item_sets, labels TEXT, round TEXT,
            settings TEXT NOT NULL, verdicts BLOB, name TEXT NOT NULL, tried_at REAL NOT NULL,
            PRIMARY KEY (judge, item_set, labels, round));
DELETE FROM "sqlite_sequence";
COMMIT;
PRAGMA user_version = 1;
