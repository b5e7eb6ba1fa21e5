// The shapes that landscape/stage/payload.py sends, and those that the modules share.

type Pair = [number, number];
/** A point of the unit cube: across the window, up the window, and height. */
type Cube = [number, number, number];
type Box = { x: number; y: number; width: number; height: number };
type Kind = "minimum" | "maximum" | "saddle" | "degenerate";

type Setting = {
  label: string;
  default: number;
  limits: Pair;
  slider: Pair | null;
  step: number | null;
};
type Entrant = { rule: string; on: boolean; lr: number; [setting: string]: any };
type Scene = {
  surface: string;
  settings: Record<string, number>;
  start: Pair;
  steps: number;
  convention: string;
  rate_scale: number;
  runs: Entrant[];
  equal_axes: boolean;
  view: "2d" | "3d";
};

type Rule = {
  label: string;
  colors: [string, string];
  equations: Record<string, string[]>;
  shows: Record<string, string>;
  settings: Record<string, Setting>;
};
type Run = {
  index: number;
  kind: string;
  verdict: string;
  divergedAt: number | null;
  /** x and y, interleaved, like every array of pairs here. */
  path: Float64Array;
  loss: Float64Array;
  slope: Float64Array;
  inner: Record<string, Float64Array> | null;
};

type Scale = { low: number; high: number; knee: number };
type Axis = { low: number; high: number; log: boolean };
type CriticalPoint = {
  position: Float64Array;
  loss: number;
  eigenvalues: Float64Array;
  /** A 2x2 matrix by rows, whose columns are the eigenvectors. */
  eigenvectors: Float64Array;
  kind: Kind;
  name: string;
  where: string;
  value: string;
  spectrum: string;
};
type CriticalCurve = { positions: Float64Array; loss: number; kind: Kind; name: string };
type Terrain = {
  key: string;
  title: string;
  axes: [string, string];
  x: Pair;
  y: Pair;
  settings: Record<string, Setting>;
  /** Losses on a square grid, by rows from the lowest y. */
  grid: Float64Array;
  shade: Scale;
  bands: number;
  ticks: [number, string][];
  height: Scale;
  compressed: boolean;
  lossAxis: Axis;
  slopeAxis: Axis;
  points: CriticalPoint[];
  curves: CriticalCurve[];
};

type Result = { scene: Scene; link: string; startLoss: number; runs: Run[]; terrain: Terrain };
type Figures = { key: string; "2d": string; "3d": string };
type Fixtures = {
  figures: Figures;
  rules: Record<string, Rule>;
  rateScale: Setting;
  mostRuns: number;
};
type Page = { acknowledged: [string, number]; notice: string; take: number; socket: string };

/** How controls change the scene: `preview` while a hand is on one, `commit` when it lets go. */
type Editor = {
  scene(): Scene;
  preview(path: string, value: unknown): void;
  commit(path: string, value: unknown): void;
  /** Commits the value last previewed, if it has not been. */
  release(path: string): void;
  wantInner(wanted: boolean): void;
};

type Theme = {
  dark: boolean;
  font: string;
  paper: string;
  ink: string;
  muted: string;
  rule: string;
  /** The surface's colours at its lowest and highest, as red, green and blue. */
  ramp: [number[], number[]];
  contour: string;
};
/** How one run is drawn, the same in every picture. */
type Look = { label: string; color: string; dash: number[] };

/** Maps the unit cube onto the screen. */
type View = {
  /** Where marks may be drawn. */
  frame: Box;
  screen(point: Cube): Pair;
  /** The window's coordinates, 0 to 1, of the surface under a pixel. */
  pick(pixel: Pair): Pair | null;
  /** Whether a hill stands between the point and the eye. */
  hidden(point: Cube): boolean;
  /** Plotly's layout for the same mapping. */
  layout: Record<string, any>;
  /** Where the eye is in the cube's coordinates; null for the flat view. */
  eye: Cube | null;
};
