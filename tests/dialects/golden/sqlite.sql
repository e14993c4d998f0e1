-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT `a`.`id`, `a`.`name`
FROM `a`
WHERE `a`.`mag` < 12.5 AND `a`.`name` GLOB 'V?g*'
ORDER BY `a`.`mag` NULLS LAST
LIMIT 3 OFFSET 1;

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT `a`.`n` / 2 AS `half`, `a`.`id` % 7 AS `rest`, LN(`a`.`mag`) AS `ln`,
  TRUNC(`a`.`mag`) AS `whole`
FROM `a`;

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SELECT `a`.`name` || '!' AS `label`, COUNT(*) AS `c`
FROM `a`
GROUP BY `a`.`name` COLLATE BINARY
HAVING AVG(CAST(`a`.`n` AS REAL)) > 1.0;

-- SELECT a.id, b.id FROM a FULL JOIN b USING (n)
SELECT `joined`.`id`, `joined`.`id_2`
FROM (
  SELECT `a`.`n`, `a`.`id`, `b`.`n` AS `n_2`, `b`.`id` AS `id_2`
  FROM `a`
  LEFT JOIN `b` ON `a`.`n` = `b`.`n`
  UNION ALL
  SELECT `a`.`n`, `a`.`id`, `b`.`n`, `b`.`id`
  FROM `b`
  LEFT JOIN `a` ON `a`.`n` = `b`.`n`
  WHERE `a`.`n` IS NULL
) AS `joined`;

-- SELECT n FROM a EXCEPT ALL SELECT n FROM b
SELECT `q`.`n`
FROM (
  SELECT `q_2`.`n`, ROW_NUMBER() OVER (PARTITION BY `q_2`.`n`) AS `copy`
  FROM (
    SELECT `a`.`n`
    FROM `a`
  ) AS `q_2`
  EXCEPT
  SELECT `q_2`.`n`, ROW_NUMBER() OVER (PARTITION BY `q_2`.`n`)
  FROM (
    SELECT `b`.`n`
    FROM `b`
  ) AS `q_2`
) AS `q`;

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
WITH `bright` AS (
  SELECT `a`.`id`
  FROM `a`
  ORDER BY `a`.`id` NULLS LAST
  LIMIT 5
)
SELECT `b`.`mag`
FROM `b`
WHERE `b`.`id` IN (
  SELECT `bright`.`id`
  FROM `bright`
);

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT `a`.`id`, SQRT((RANDOM() & 9007199254740991) / 9007199254740992.0 - 0.5) AS `r`
FROM `a`;

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
CREATE TEMPORARY TABLE `tmp_t` AS
SELECT `a`.`id`
FROM `a`
WHERE `a`.`n` = 1;
SELECT `p`.`id`
FROM `tmp_t` AS `p`
JOIN `tmp_t` AS `q` ON `p`.`id` = CASE WHEN TYPEOF(`q`.`id` + 1) = 'real' THEN JSON_TYPE('0', 'integer overflow') ELSE `q`.`id`
  + 1 END;
DROP TABLE IF EXISTS temp.`tmp_t`;
