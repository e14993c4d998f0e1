// What the service sends to the page, for the type checker.

declare const CodeMirror: any;

interface ColumnFacts { name: string; dataType: string; unit: string; description: string; numeric?: boolean }
interface TableFacts { name: string; description: string; columns: ColumnFacts[] }
interface Service { tables: TableFacts[]; examples: { title: string; query: string }[]; functions: string[] }

interface Diagnostic {
  severity: string;
  code: string;
  message: string;
  hint?: string;
  line?: number;
  column?: number;
  bytes?: [number, number];
}

type Pair = [number, number];
interface Axis { name: string; unit: string; degrees: number }
interface Sky { axes: [Axis, Axis]; count: number; points: Pair[] }
interface Result { rows: (string | null)[][]; count: number; more: boolean; sky: Sky | null }

interface Reply {
  diagnostics: Diagnostic[];
  columns?: ColumnFacts[];
  result?: Result;
  sql?: Record<string, string>;
  plan?: string;
}
