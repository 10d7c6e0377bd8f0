BEGIN TRANSACTION;
CREATE TABLE events (
    seq INTEGER PRIMARY KEY AUTOINCREMENT, at_ms INTEGER NOT NULL, task TEXT NOT NULL,
    event TEXT NOT NULL, object BLOB NOT NULL, detail TEXT NOT NULL, hash TEXT NOT NULL);
INSERT INTO "events" VALUES(1,1798200107309,'t6f574109b728','began',X'','{"kind":"plan","name":"test","root":"/tmp/format-1/root","root_inode":2162958,"who":{"user":"user","screen":"desktop-00000000"},"capabilities":[{"id":"fs.write","scope":"{{root}}","reason":"Tidy"},{"id":"fs.delete","scope":"{{root}}","reason":"Tidy"}]}','90f733aaaa18f5161fece3392eed0ef30886be5971450917170437f8a1bcdf07');
INSERT INTO "events" VALUES(2,1798200107312,'t6f574109b728','step',X'612E747874','{"step":"1","position":1,"kind":"fs.write","unit":1,"moves":[["a.txt","//2828277d919c","file",2162960,5,1798200107265302090,null,null,false],["//31b6af2ee6ff","a.txt","file",2162998,3,1798200107309573304,"45c64a48181167513c8dab2be2f422dd",null,false]]}','42f261cee1142adee00526c8c3154b180eedbb8ac68590cf9632c6b1cb5db9c5');
INSERT INTO "events" VALUES(3,1798200107312,'t6f574109b728','step',X'622E74787420E2869220646F6E652F622E747874','{"step":"2","position":2,"kind":"fs.move","unit":1,"moves":[["//6dac47976040","done","folder",2162999,4096,1798200107309573304,"1d81616a6439c41eb3ed8fcad2ce4db8",null,false],["b.txt","done/b.txt","file",2162954,4,1798200107265400084,null,null,false]]}','7e8443e80dfb037a83bebb8da5f57730dc3d20592bf3e9e5cca1c80eff258228');
INSERT INTO "events" VALUES(4,1798200107312,'t6f574109b728','step',X'646F6373','{"step":"3","position":3,"kind":"fs.delete","unit":1,"moves":[["docs","//8e7a2c1ce232","folder",2162961,4096,1798200107265400084,null,null,false]]}','3b03de56e26e7559e48d22ac26e50461d537078612251a23540b39eae3f9be0e');
INSERT INTO "events" VALUES(5,1798200107314,'t6f574109b728','committed',X'','{}','f339c08b2e7768ae2ff4c55265262221f799abc3e310e65b627ad760cfe5c940');
INSERT INTO "events" VALUES(6,1798200107418,'tc98a783e3fff','began',X'','{"kind":"plan","name":"test","root":"/tmp/format-1/root","root_inode":2162958,"who":{"user":"user","screen":"desktop-00000000"},"capabilities":[{"id":"fs.write","scope":"{{root}}","reason":"Tidy"},{"id":"fs.delete","scope":"{{root}}","reason":"Tidy"}]}','63c14894d71b05e63a7bba5be94f9acbdd011a3f29a2f47f57d6a87a47c9d19d');
INSERT INTO "events" VALUES(7,1798200107421,'tc98a783e3fff','step',X'612E747874','{"step":"1","position":1,"kind":"fs.delete","unit":1,"moves":[["a.txt","//8a3fcc6540ee","file",2162998,3,1798200107309573304,null,null,false]]}','8ab06ba987d6e96d644ffffacfd5ffd154975ca20699b75e9650866e289412a5');
INSERT INTO "events" VALUES(8,1798200107421,'tc98a783e3fff','step',X'68616C66','{"step":"2","position":2,"kind":"fs.mkdir","unit":1,"moves":[["//00fa5b62b440","half","folder",2163011,4096,1798200107417697862,"1d81616a6439c41eb3ed8fcad2ce4db8",null,false]]}','c5b72553b9170b6010202ac63554a82da580c016f4fbabf80351dd20f79ddb54');
CREATE TABLE held (key TEXT PRIMARY KEY, until_ms INTEGER, value TEXT NOT NULL);
CREATE TABLE tasks (
    seq INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, state TEXT NOT NULL,
    touched_ms INTEGER NOT NULL, vault_bytes INTEGER);
INSERT INTO "tasks" VALUES(1,'t6f574109b728','applied',1798200107314,779);
INSERT INTO "tasks" VALUES(6,'tc98a783e3fff','running',1798200107421,NULL);
CREATE INDEX events_by_task ON events (task);
CREATE TRIGGER no_update BEFORE UPDATE ON events
    BEGIN SELECT raise(ABORT, 'the journal is append-only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON events
    WHEN old.seq > (SELECT coalesce(max(json_extract(detail, '$.through')), 0)
                    FROM events WHERE task = '')
    BEGIN SELECT raise(ABORT, 'the journal is append-only'); END;
CREATE INDEX tasks_with_vaults ON tasks (seq) WHERE vault_bytes IS NOT 0;
CREATE INDEX held_by_time ON held (until_ms);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('events',8);
COMMIT;
PRAGMA user_version = 1;
