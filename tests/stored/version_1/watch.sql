PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE identity(number);
INSERT INTO identity VALUES(3483047843892024);
CREATE TABLE streams (archive TEXT, name TEXT, state TEXT, PRIMARY KEY (archive, name));
INSERT INTO streams VALUES('','alerts','t0;t6;alertst2;idd0;i4;i4;d1798846230.298356;');
INSERT INTO streams VALUES('','labels','t0;t6;labelst4;named-1;nt4;ZTF9d1798846230.2175941;t4;ZTF9d1798846230.2175941;i0;');
CREATE TABLE shapes (id INTEGER PRIMARY KEY AUTOINCREMENT, shape TEXT UNIQUE, types TEXT);
INSERT INTO shapes VALUES(1,replace('t91;SELECT t.id, t.mag, t.id AS adql_cursor_1\nFROM alerts AS t\nWHERE t.mag < adql_parameter_1()i1;t16;DOUBLE PRECISIONi2;t2;idt3;magt0;t6;alertst2;idi0;','\n',char(10)),'t7;INTEGERt16;DOUBLE PRECISION');
INSERT INTO shapes VALUES(2,replace('t127;SELECT t.id, t_2.kind, t.id AS adql_cursor_1, t_2.name AS adql_cursor_2\nFROM alerts AS t, labels AS t_2\nWHERE t.name = t_2.namei0;i2;t2;idt4;kindt0;t6;alertst2;idi0;t0;t6;labelst4;namei0;','\n',char(10)),'t7;INTEGERt7;VARCHAR');
INSERT INTO shapes VALUES(3,replace('t55;SELECT t.name, t.name AS adql_cursor_1\nFROM labels AS ti0;i1;t4;namet0;t6;labelst4;namei0;','\n',char(10)),'t7;VARCHAR');
CREATE TABLE cohorts (id INTEGER PRIMARY KEY AUTOINCREMENT, shape INTEGER, every REAL,
                      progress TEXT, evaluated_at REAL);
INSERT INTO cohorts VALUES(1,1,0.0,'t0;t6;alertst2;idi4;i4;i1;i1;t5;locald1798846230.298356;d1798846230.298356;d1798846230.298356;',1798846230.2983560562);
INSERT INTO cohorts VALUES(2,2,0.0,'t0;t6;alertst2;idi4;i4;i1;i1;t5;locald1798846230.298356;d1798846230.298356;d1798846230.298356;t0;t6;labelst4;nament4;ZTF9i2;i1;t5;locald1798846230.298356;d1798846230.298356;d1798846230.2175941;',1798846230.2983560562);
INSERT INTO cohorts VALUES(3,3,3600.0,'',1798846230.4279680251);
CREATE TABLE watches (id INTEGER PRIMARY KEY AUTOINCREMENT, cohort INTEGER, constants TEXT,
                      name TEXT UNIQUE, into_url TEXT, into_table TEXT, expires REAL, query TEXT);
INSERT INTO watches VALUES(1,1,'d15;','bright','','',0.0,'SELECT id, mag FROM alerts WHERE mag < 15');
INSERT INTO watches VALUES(2,1,'d20;','faint','','',0.0,'SELECT id, mag FROM alerts WHERE mag < 20');
INSERT INTO watches VALUES(3,2,'','joined','','',0.0,'SELECT a.id, l.kind FROM alerts a JOIN labels l ON a.name = l.name');
INSERT INTO watches VALUES(4,3,'','later','','',0.0,'SELECT name FROM labels');
CREATE TABLE events (sequence INTEGER PRIMARY KEY AUTOINCREMENT, watch INTEGER, name TEXT,
                     shape INTEGER, row TEXT, into_url TEXT, into_table TEXT);
INSERT INTO events VALUES(8,1,'bright',1,'i4;d13;i4;','','');
INSERT INTO events VALUES(9,2,'faint',1,'i4;d13;i4;','','');
CREATE TABLE unchecked (watch INTEGER PRIMARY KEY, name TEXT, into_url TEXT, into_table TEXT,
                        issued INTEGER);
INSERT INTO unchecked VALUES(1,'bright','','',7);
INSERT INTO unchecked VALUES(2,'faint','','',7);
CREATE TABLE remembered (watch INTEGER, use INTEGER, cursor, sequence INTEGER, row TEXT,
                         PRIMARY KEY (watch, use, cursor, sequence)) WITHOUT ROWID;
INSERT INTO remembered VALUES(1,0,4,8,'i4;d13;i4;');
INSERT INTO remembered VALUES(2,0,4,9,'i4;d13;i4;');
INSERT INTO remembered VALUES(3,1,'ZTF7',6,'i1;t4;novai1;t4;ZTF7');
INSERT INTO remembered VALUES(3,1,'ZTF9',7,'i3;t4;stari3;t4;ZTF9');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('shapes',3);
INSERT INTO sqlite_sequence VALUES('cohorts',3);
INSERT INTO sqlite_sequence VALUES('watches',4);
INSERT INTO sqlite_sequence VALUES('events',9);
CREATE INDEX cohorts_by_shape ON cohorts (shape);
CREATE INDEX watches_by_cohort ON watches (cohort, id, constants);
CREATE INDEX watches_by_expiry ON watches (expires) WHERE expires > 0;
CREATE INDEX events_by_destination ON events (into_url, into_table);
CREATE TRIGGER forget AFTER DELETE ON watches BEGIN DELETE FROM remembered WHERE watch = old.id; END;
COMMIT;
PRAGMA user_version = 1;
