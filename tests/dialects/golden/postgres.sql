-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT "a"."id", "a"."name"
FROM "a"
WHERE "a"."mag" < 12.5 AND "a"."name" LIKE 'V_g%'
ORDER BY "a"."mag"
LIMIT 3 OFFSET 1;

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT "a"."n" / 2 AS "half", "a"."id" % 7 AS "rest", LN(NULLIF(GREATEST(NULLIF("a"."mag",
  'NaN'::FLOAT8), 0), 0)) AS "ln", TRUNC(NULLIF("a"."mag", 'NaN'::FLOAT8)) AS "whole"
FROM "a";

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SELECT "a"."name" || '!' AS "label", COUNT(*) AS "c"
FROM "a"
GROUP BY "a"."name"
HAVING AVG(CAST("a"."n" AS DOUBLE PRECISION)) > 1.0;

-- SELECT a.id, b.id FROM a FULL JOIN b USING (n)
SELECT "a"."id", "b"."id" AS "id_2"
FROM "a"
FULL JOIN "b" ON "a"."n" = "b"."n";

-- SELECT n FROM a EXCEPT ALL SELECT n FROM b
SELECT "a"."n"
FROM "a"
EXCEPT ALL
SELECT "b"."n"
FROM "b";

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
WITH "bright" AS (
  SELECT "a"."id"
  FROM "a"
  ORDER BY "a"."id"
  LIMIT 5
)
SELECT NULLIF("b"."mag", 'NaN'::FLOAT8) AS "mag"
FROM "b"
WHERE "b"."id" IN (
  SELECT "bright"."id"
  FROM "bright"
);

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT "s1"."id", CASE WHEN "s1"."v1" >= 0 THEN SQRT("s1"."v1") END AS "r"
FROM (
  SELECT "a"."id", RANDOM() - 0.5 AS "v1"
  FROM "a"
  OFFSET '0'
) AS "s1";

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
CREATE TEMPORARY TABLE "tmp_t" AS
SELECT "a"."id"
FROM "a"
WHERE "a"."n" = 1;
ANALYZE "tmp_t";
SELECT "p"."id"
FROM "tmp_t" AS "p"
JOIN "tmp_t" AS "q" ON "p"."id" = "q"."id" + 1;
DROP TABLE IF EXISTS pg_temp."tmp_t";
