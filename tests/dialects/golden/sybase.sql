-- SELECT TOP 3 id, name FROM a WHERE mag < 12.5 AND name LIKE 'V_g%' ORDER BY mag OFFSET 1
SELECT TOP 4 [a].[id] + 0 AS [id], [a].[name], [number] = IDENTITY(BIGINT)
INTO #tmp_numbered
FROM [a]
WHERE [a].[mag] < 12.5e0 AND [a].[name] LIKE 'V_g%'
ORDER BY CASE WHEN [a].[mag] IS NULL THEN 1 ELSE 0 END, [a].[mag]
go
SELECT [numbered].[id], [numbered].[name]
FROM #tmp_numbered AS [numbered]
WHERE [numbered].[number] > 1
ORDER BY [numbered].[number]
go
IF OBJECT_ID('#tmp_numbered') IS NOT NULL DROP TABLE #tmp_numbered
go

-- SELECT n / 2 AS half, MOD(id, 7) AS rest, LOG(mag) AS ln, TRUNCATE(mag) AS whole FROM a
SELECT [a].[n] / 2 AS [half], [a].[id] % 7 AS [rest], LOG(CASE WHEN [a].[mag] > 0
  THEN [a].[mag] END) AS [ln], SIGN([a].[mag]) * FLOOR(ABS([a].[mag])) AS [whole]
FROM [a]
go

-- SELECT name || '!' AS label, COUNT(*) AS c FROM a GROUP BY name HAVING AVG(n) > 1
SELECT
  CASE WHEN [a].[name] IS NOT NULL THEN [a].[name] + '!' END AS [label],
  COUNT_BIG(*) AS [c]
FROM [a]
GROUP BY [a].[name]
HAVING AVG(CAST([a].[n] AS DOUBLE PRECISION)) > 1e0
go

-- SELECT a.id, b.id FROM a FULL JOIN b USING (n)
SET ANSINULL ON
go
SELECT [joined].[id], [joined].[id_2]
FROM (
  SELECT [a].[n], [a].[id], [b].[n] AS [n_2], [b].[id] AS [id_2]
  FROM [a]
  LEFT JOIN [b] ON [a].[n] = [b].[n]
  UNION ALL
  SELECT [a].[n], [a].[id], [b].[n], [b].[id]
  FROM [b]
  LEFT JOIN [a] ON [a].[n] = [b].[n]
  WHERE [a].[n] IS NULL
) AS [joined]
go

-- SELECT n FROM a EXCEPT ALL SELECT n FROM b
SET ANSINULL ON
go
SELECT [q].[n] + 0 AS [n], [q].[side] + 0 AS [side], [number] = IDENTITY(BIGINT)
INTO #tmp_sides
FROM (
  SELECT [a].[n], 0 AS [side]
  FROM [a]
  UNION ALL
  SELECT [b].[n], 1
  FROM [b]
) AS [q]
go
CREATE INDEX [tmp_sides_index] ON #tmp_sides ([number])
go
SELECT [q].[n]
FROM (
  SELECT
    [sides].[n],
    COUNT_BIG(CASE WHEN [sides].[side] = 0 THEN 1 END) - COUNT_BIG(CASE WHEN [sides].[side] = 1
        THEN 1 END) AS [copies]
  FROM #tmp_sides AS [sides]
  GROUP BY [sides].[n]
) AS [q]
JOIN #tmp_sides AS [numbers] ON [numbers].[number] <= [q].[copies]
go
IF OBJECT_ID('#tmp_sides') IS NOT NULL DROP TABLE #tmp_sides
go

-- WITH bright AS (SELECT TOP 5 id FROM a ORDER BY id) SELECT mag FROM b WHERE id IN (SELECT id FROM bright)
SET ANSINULL ON
go
SELECT TOP 5 [a].[id]
INTO #tmp_bright
FROM [a]
ORDER BY CASE WHEN [a].[id] IS NULL THEN 1 ELSE 0 END, [a].[id]
go
SELECT [b].[mag]
FROM [b]
WHERE [b].[id] IN (
  SELECT [bright].[id]
  FROM #tmp_bright AS [bright]
)
go
IF OBJECT_ID('#tmp_bright') IS NOT NULL DROP TABLE #tmp_bright
go

-- SELECT id, SQRT(RAND() - 0.5) AS r FROM a
SELECT [a].[id], RAND2() - 0.5e0 AS [v1]
INTO #tmp_rows
FROM [a]
go
SELECT [s1].[id], CASE WHEN [s1].[v1] >= 0 THEN SQRT([s1].[v1]) END AS [r]
FROM (
  SELECT [rows].[id], [rows].[v1]
  FROM #tmp_rows AS [rows]
) AS [s1]
go
IF OBJECT_ID('#tmp_rows') IS NOT NULL DROP TABLE #tmp_rows
go

-- SELECT id INTO #t FROM a WHERE n = 1; SELECT p.id FROM #t AS p JOIN #t AS q ON p.id = q.id + 1
SET ANSINULL ON
go
SELECT [a].[id]
INTO #tmp_t
FROM [a]
WHERE [a].[n] = 1
go
SELECT [p].[id]
FROM #tmp_t AS [p]
JOIN #tmp_t AS [q] ON [p].[id] = [q].[id] + 1
go
IF OBJECT_ID('#tmp_t') IS NOT NULL DROP TABLE #tmp_t
go
