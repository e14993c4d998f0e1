-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT
  CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC) AS `id`,
  `a`.`name`
FROM `a`
WHERE CAST(CASE WHEN `a`.`mag` < '' THEN `a`.`mag` WHEN UPPER(TRIM(`a`.`mag`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`mag`) END AS REAL) IS NOT NULL
  AND (`a`.`mag` < 12.5 OR UNLIKELY(`a`.`mag` > ''))
  AND `a`.`name` GLOB 'V?g*'
ORDER BY `a`.`mag` NULLS LAST
LIMIT 3 OFFSET 1;

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT
  CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC)
    / 2 AS `half`,
  CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC) % 7 AS `rest`,
  LN(CAST(CASE WHEN `a`.`mag` < '' THEN `a`.`mag` WHEN UPPER(TRIM(`a`.`mag`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`mag`) END AS REAL)) AS `ln`,
  TRUNC(CAST(CASE WHEN `a`.`mag` < '' THEN `a`.`mag` WHEN UPPER(TRIM(`a`.`mag`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`mag`) END AS REAL)) AS `whole`
FROM `a`;

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SELECT `a`.`name` || '!' AS `label`, COUNT(*) AS `c`
FROM `a`
GROUP BY `a`.`name` COLLATE BINARY
HAVING AVG(CAST(CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) AS REAL)) > 1.0;

-- SELECT a.id, b.id FROM a FULL JOIN b USING (n)
SELECT `joined`.`id`, `joined`.`id_2`
FROM (
  SELECT
    CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) AS `n`,
    CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC) AS `id`,
    CAST(CASE WHEN `b`.`n` < '' THEN `b`.`n` WHEN UPPER(TRIM(`b`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`n`) END AS NUMERIC) AS `n_2`,
    CAST(CASE WHEN `b`.`id` < '' THEN `b`.`id` WHEN UPPER(TRIM(`b`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`id`) END AS NUMERIC) AS `id_2`
  FROM `a`
  LEFT JOIN `b` ON CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) IS NOT NULL
    AND CAST(CASE WHEN `b`.`n` < '' THEN `b`.`n` WHEN UPPER(TRIM(`b`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`n`) END AS NUMERIC) IS NOT NULL
    AND `a`.`n` = `b`.`n`
  UNION ALL
  SELECT
    CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC),
    CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC),
    CAST(CASE WHEN `b`.`n` < '' THEN `b`.`n` WHEN UPPER(TRIM(`b`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`n`) END AS NUMERIC),
    CAST(CASE WHEN `b`.`id` < '' THEN `b`.`id` WHEN UPPER(TRIM(`b`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`id`) END AS NUMERIC)
  FROM `b`
  LEFT JOIN `a` ON CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) IS NOT NULL
    AND CAST(CASE WHEN `b`.`n` < '' THEN `b`.`n` WHEN UPPER(TRIM(`b`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`n`) END AS NUMERIC) IS NOT NULL
    AND `a`.`n` = `b`.`n`
  WHERE CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) IS NULL
) AS `joined`;

-- SELECT n FROM a EXCEPT ALL SELECT n FROM b
SELECT `q`.`n`
FROM (
  SELECT `q_2`.`n`, ROW_NUMBER() OVER (PARTITION BY `q_2`.`n`) AS `copy`
  FROM (
    SELECT CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) AS `n`
    FROM `a`
  ) AS `q_2`
  EXCEPT
  SELECT `q_2`.`n`, ROW_NUMBER() OVER (PARTITION BY `q_2`.`n`)
  FROM (
    SELECT CAST(CASE WHEN `b`.`n` < '' THEN `b`.`n` WHEN UPPER(TRIM(`b`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`n`) END AS NUMERIC) AS `n`
    FROM `b`
  ) AS `q_2`
) AS `q`;

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
WITH `bright` AS (
  SELECT CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC) AS `id`
  FROM `a`
  ORDER BY `a`.`id` NULLS LAST
  LIMIT 5
)
SELECT CAST(CASE WHEN `b`.`mag` < '' THEN `b`.`mag` WHEN UPPER(TRIM(`b`.`mag`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`mag`) END AS REAL) AS `mag`
FROM `b`
WHERE CAST(CASE WHEN `b`.`id` < '' THEN `b`.`id` WHEN UPPER(TRIM(`b`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `b`.`id`) END AS NUMERIC) IS NOT NULL
    AND `b`.`id` IN (
    SELECT `bright`.`id`
    FROM `bright`
  );

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT
  CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC) AS `id`,
  SQRT((RANDOM() & 9007199254740991) / 9007199254740992.0 - 0.5) AS `r`
FROM `a`;

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
CREATE TEMPORARY TABLE `tmp_t` AS
SELECT CAST(CASE WHEN `a`.`id` < '' THEN `a`.`id` WHEN UPPER(TRIM(`a`.`id`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`id`) END AS NUMERIC) AS `id`
FROM `a`
WHERE CAST(CASE WHEN `a`.`n` < '' THEN `a`.`n` WHEN UPPER(TRIM(`a`.`n`)) NOT IN ('', 'NAN', 'NULL') THEN JSON_TYPE('0', 'text among numbers: ' || `a`.`n`) END AS NUMERIC) IS NOT NULL
    AND `a`.`n` = 1;
SELECT `p`.`id`
FROM `tmp_t` AS `p`
JOIN `tmp_t` AS `q` ON `p`.`id` = CASE WHEN TYPEOF(`q`.`id` + 1) = 'real' THEN JSON_TYPE('0', 'integer overflow') ELSE `q`.`id`
  + 1 END;
DROP TABLE IF EXISTS temp.`tmp_t`;
