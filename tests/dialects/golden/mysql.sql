-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT `a`.`id`, `a`.`name`
FROM `a`
WHERE `a`.`mag` < 12.5e0 AND CONVERT(`a`.`name` USING utf8mb4) COLLATE utf8mb4_bin LIKE 'V_g%' ESCAPE '!'
ORDER BY ISNULL(`a`.`mag`), `a`.`mag`
LIMIT 3 OFFSET 1;

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT `a`.`n` DIV 2 AS `half`, `a`.`id` % 7 AS `rest`, LN(NULLIF(GREATEST(`a`.`mag`,
  0), 0)) AS `ln`, CAST(TRUNCATE(`a`.`mag`, 0) AS DOUBLE) AS `whole`
FROM `a`;

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SET SESSION max_sort_length = 262144, sort_buffer_size = 268435456;
SELECT CONCAT(`a`.`name`, '!') AS `label`, COUNT(*) AS `c`
FROM `a`
GROUP BY `a`.`name`, CAST(CONVERT(`a`.`name` USING utf8mb4) AS BINARY), IF(CHAR_LENGTH(`a`.`name`) > 65535,
  9223372036854775807 + CHAR_LENGTH('text too long to sort'), 0)
HAVING AVG(CAST(`a`.`n` AS DOUBLE)) > 1e0;
SET SESSION max_sort_length = DEFAULT, sort_buffer_size = DEFAULT;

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
  SELECT `q_2`.`n`, `q_2`.`copy`
  FROM (
    SELECT `q_3`.`n`, ROW_NUMBER() OVER (PARTITION BY `q_3`.`n`) AS `copy`, 0 AS `side`
    FROM (
      SELECT `a`.`n`
      FROM `a`
    ) AS `q_3`
    UNION ALL
    SELECT `q_3`.`n`, ROW_NUMBER() OVER (PARTITION BY `q_3`.`n`), 1
    FROM (
      SELECT `b`.`n`
      FROM `b`
    ) AS `q_3`
  ) AS `q_2`
  GROUP BY `q_2`.`n`, `q_2`.`copy`
  HAVING COUNT(CASE WHEN `q_2`.`side` = 0 THEN 1 END) > 0
    AND COUNT(CASE WHEN `q_2`.`side` = 1 THEN 1 END) = 0
) AS `q`;

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
WITH `bright` AS (
  SELECT `a`.`id`
  FROM `a`
  ORDER BY ISNULL(`a`.`id`), `a`.`id`
  LIMIT 5
)
SELECT `b`.`mag`
FROM `b`
WHERE `b`.`id` IN (
  SELECT `bright`.`id`
  FROM `bright`
);

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT `a`.`id`, SQRT(RAND() - 0.5e0) AS `r`
FROM `a`;

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
CREATE TEMPORARY TABLE `tmp_t` /*M! ENGINE=MyISAM */ AS
SELECT `a`.`id`
FROM `a`
WHERE `a`.`n` = 1;
CREATE TEMPORARY TABLE `tmp_copy` LIKE `tmp_t`;
INSERT INTO `tmp_copy` SELECT * FROM `tmp_t`;
SELECT `p`.`id`
FROM `tmp_t` AS `p`
JOIN `tmp_copy` AS `q` ON `p`.`id` = `q`.`id` + 1;
DROP TEMPORARY TABLE IF EXISTS `tmp_t`;
DROP TEMPORARY TABLE IF EXISTS `tmp_copy`;
