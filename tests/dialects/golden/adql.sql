-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT TOP 3 a.id, a.name
FROM a
WHERE a.mag < 12.5 AND a.name LIKE 'V_g%'
ORDER BY a.mag
OFFSET 1

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT a.n / 2 AS half, MOD(a.id, 7) AS rest, LOG(a.mag) AS ln, TRUNCATE(a.mag,
  0) AS whole
FROM a

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SELECT a.name || '!' AS label, COUNT(*) AS c
FROM a
GROUP BY a.name
HAVING AVG(a.n) > 1.0

-- SELECT a.id, b.id FROM a FULL JOIN b USING (n)
SELECT a.id, b.id AS id_2
FROM a
FULL JOIN b ON a.n = b.n

-- SELECT n FROM a EXCEPT ALL SELECT n FROM b
SELECT a.n
FROM a
EXCEPT ALL
SELECT b.n
FROM b

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
WITH bright AS (
  SELECT TOP 5 a.id
  FROM a
  ORDER BY a.id
)
SELECT b.mag
FROM b
WHERE b.id IN (
  SELECT bright.id
  FROM bright
)

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT a.id, SQRT(RAND() - 0.5) AS r
FROM a

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
WITH t AS (
  SELECT a.id
  FROM a
  WHERE a.n = 1
)
SELECT p.id
FROM t AS p
JOIN t AS q ON p.id = q.id + 1
