-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT [a].[id], [a].[name]
FROM [a]
WHERE [a].[mag] < 12.5e0 AND ([a].[name] + CAST(N'.' AS NVARCHAR(MAX))) COLLATE Latin1_General_100_BIN2 LIKE (N'V_g%'
    + CAST(N'.' AS NVARCHAR(MAX))) COLLATE Latin1_General_100_BIN2
ORDER BY CASE WHEN [a].[mag] IS NULL THEN 1 ELSE 0 END, [a].[mag]
OFFSET 1 ROWS FETCH NEXT 3 ROWS ONLY;

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT [a].[n] / 2 AS [half], [a].[id] % 7 AS [rest], LOG(CASE WHEN [a].[mag] > 0
  THEN [a].[mag] END) AS [ln], SIGN([a].[mag]) * FLOOR(ABS([a].[mag])) AS [whole]
FROM [a];

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SELECT CAST(N'' AS NVARCHAR(MAX)) + [a].[name] + N'!' AS [label], COUNT_BIG(*) AS [c]
FROM [a]
GROUP BY [a].[name], ([a].[name] + CAST(NCHAR(1) AS NVARCHAR(MAX))) COLLATE Latin1_General_100_BIN2
HAVING AVG(CAST([a].[n] AS DOUBLE PRECISION)) > 1e0;

-- SELECT a.id, b.id FROM a FULL JOIN b USING (n)
SELECT [a].[id], [b].[id] AS [id_2]
FROM [a]
FULL JOIN [b] ON [a].[n] = [b].[n];

-- SELECT n FROM a EXCEPT ALL SELECT n FROM b
SELECT [q].[n]
FROM (
  SELECT [q_2].[n], ROW_NUMBER() OVER (PARTITION BY [q_2].[n] ORDER BY (SELECT NULL)) AS [copy]
  FROM (
    SELECT [a].[n]
    FROM [a]
  ) AS [q_2]
  EXCEPT
  SELECT [q_2].[n], ROW_NUMBER() OVER (PARTITION BY [q_2].[n] ORDER BY (SELECT NULL))
  FROM (
    SELECT [b].[n]
    FROM [b]
  ) AS [q_2]
) AS [q];

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
WITH [bright] AS (
  SELECT TOP 5 [a].[id]
  FROM [a]
  ORDER BY CASE WHEN [a].[id] IS NULL THEN 1 ELSE 0 END, [a].[id]
)
SELECT [b].[mag]
FROM [b]
WHERE [b].[id] IN (
  SELECT [bright].[id]
  FROM [bright]
);

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT [a].[id], RAND(CHECKSUM(NEWID())) - 0.5e0 AS [v1]
INTO #tmp_rows
FROM [a];
SELECT [s1].[id], CASE WHEN [s1].[v1] >= 0 THEN SQRT([s1].[v1]) END AS [r]
FROM (
  SELECT [rows].[id], [rows].[v1]
  FROM #tmp_rows AS [rows]
) AS [s1];
DROP TABLE IF EXISTS #tmp_rows;

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
SELECT [a].[id]
INTO #tmp_t
FROM [a]
WHERE [a].[n] = 1;
SELECT [p].[id]
FROM #tmp_t AS [p]
JOIN #tmp_t AS [q] ON [p].[id] = [q].[id] + 1;
DROP TABLE IF EXISTS #tmp_t;
