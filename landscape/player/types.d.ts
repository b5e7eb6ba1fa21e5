// The shapes that the modules of landscape/stage/ send, and those that the modules share.

type Pair = [number, number];
/** A point of the unit cube: across the window, up the window, and height. */
type Cube = [number, number, number];
type Box = { x: number; y: number; width: number; height: number };
/** A window's left, right, bottom and top. */
type Bounds = [number, number, number, number];
type Kind = "minimum" | "maximum" | "saddle" | "degenerate";

type Setting = {
  label: string;
  default: number;
  limits: Pair;
  slider: Pair | null;
  step: number | null;
  switch: boolean;
};
type RunSettings = { rule: string; on: boolean; lr: number; [setting: string]: any };
type Scene = {
  surface: string;
  formula: string | null;
  home: Bounds | null;
  window: Bounds | null;
  schedule: { kind: string; warmup: number; [setting: string]: any };
  seed: number;
  spread: number;
  angle: number;
  layers: string[];
  height: "log" | "linear";
  settings: Record<string, number>;
  start: Pair;
  steps: number;
  convention: string;
  rate_scale: number;
  /** Experiments have none. */
  runs: RunSettings[];
  focus: number;
  noise: number;
  particles: number;
  probe: Pair | null;
  reach: number;
  taylor: boolean;
  map: "ends" | "time" | "momentum" | "sweep" | "escape";
  equal_axes: boolean;
  view: "2d" | "3d";
};

type Tape = {
  inputs: number;
  constants: Float64Array;
  operations: Int16Array;
  outputs: Int16Array;
};
type SurfaceTapes = { settings: string[]; loss: Tape; gradient: Tape; hessian: Tape };
type SurfaceRunners = Record<"loss" | "gradient" | "hessian", import("./tapes/tape.js").TapeRunner>;
type LiveSurface = { tapes: SurfaceTapes; axes: [string, string]; home: Bounds; bands: number };
type CommonTapes = {
  figures: Record<"2d" | "3d", string>;
  rules: Record<
    string,
    {
      state: string[];
      settings: string[];
      /** It needs the Hessian. */
      curved: boolean;
      /** Each by convention. */
      tapes: Record<string, Tape>;
      epsilon: Record<string, number>;
    }
  >;
  schedules: Record<string, { tape: Tape; settings: string[] }>;
  taylor: Tape;
  eigenpairs: Tape;
  seed: number;
  /** Pairs of standard normal draws: for each step's noise, and for each particle's start. */
  noise: Float64Array;
  starts: Float64Array;
};

type Line = { template: string; when: string; note: string };
type Rule = {
  label: string;
  colors: [string, string];
  equations: Line[];
  shows: Record<string, string>;
  settings: Record<string, Setting>;
};
type Run = {
  index: number;
  kind: string;
  verdict: string;
  divergedAt: number | null;
  /** The word for its label from then on. */
  ending: string;
  lr: number;
  epsilon: number;
  /** x and y, interleaved, like every array of pairs here. */
  path: Float64Array;
  loss: Float64Array;
  slope: Float64Array;
  inner: Record<string, Float64Array> | null;
};

/** A run as the player computes it. `broke` says what became of the step after its last. */
type RawRun = Omit<Run, "kind" | "verdict" | "divergedAt" | "ending"> & {
  broke: "" | "undefined" | "overflowed";
};

type Scale = { low: number; high: number; knee: number };
type Axis = { low: number; high: number; log: boolean; knee?: number; ticks?: [number, string][] };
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
/** Rows of x, y and loss. */
type Overlay = { style: string; points: Float64Array };
type Grid = {
  key: string;
  /** The part of the key that Plotly's figures depend on. */
  shape: string;
  axes: [string, string];
  x: Pair;
  y: Pair;
  /** What the gaps in the surface are, if it has any. */
  masked: string;
  /** False when there are more critical points than are listed. */
  complete: boolean;
  overlays: Overlay[];
  /** Those that `overlays` holds. */
  layers: string[];
  /** Says so, if the player sampled it and nobody has searched all of it. */
  unmarked?: string;
  /** Losses on a square grid, by rows from the lowest y. */
  losses: Float64Array;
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

type Anatomy = {
  loss: string;
  gradient: string[];
  hessian: string[];
  equation: string;
  eigenpairs: [string, string][];
  verdict: string;
  alongCut: string;
  /** The angle of the negative eigenvector, in degrees. */
  wayOut: number | null;
  /** A length of step along `wayOut` that the Taylor quadratic still predicts. */
  escapeLength: number | null;
  overlays: Overlay[];
  cut: { half: number; true: Float64Array; taylor: Float64Array; axis: Axis };
  /** The step's x and y, its true loss, and its predicted loss. */
  step: Float64Array;
  predicted: string[];
  real: string[];
};
type Tallied = { place: number; name: string; share: string };
/** Frames of x and y in `units` to the window, and −1 outside it, one every `stride` steps. */
type Swarm = { stride: number; units: number; frames: Int16Array; tally: Tallied[] };
type Atlas = {
  key: string;
  kind: "none" | "ends" | "momentum" | "sweep" | "escape";
  caption: string;
  x?: Float64Array;
  y?: Float64Array;
  place?: Int16Array;
  steps?: Int16Array;
  tally?: Tallied[];
  boundary?: Float64Array;
  series?: { index: number; steps: Float64Array; best?: number | null; score?: string }[];
  title?: string;
  starts?: Float64Array;
  theory?: Float64Array | null;
};

/** A look, with its colours for both themes. */
type ThemedLook = { colors: [string, string]; label: string; dash: number[]; width: number };
type PanelSeries = {
  kind: "line" | "dots" | "rings" | "ball" | "halo" | "crosses" | "band" | "bars";
  x: Float64Array;
  y: Float64Array;
  base: Float64Array | null;
  count: number;
  look: ThemedLook;
};
type Cells = {
  kind: "regions" | "field" | "shades" | "counts" | "colors";
  values: Int16Array;
  rows: number;
  columns: number;
  looks: ThemedLook[];
  scales: Float64Array;
};
type Panel = {
  title: string;
  x: Axis;
  y: Axis;
  series: PanelSeries[];
  foot: string;
  aside: string | string[];
  timed: boolean;
  equal: boolean;
  cells: Cells | null;
  look: ThemedLook | null;
  ending: [frame: number, text: string] | null;
};
type Choice = [path: string, label: string, options: [value: any, text: string][]];
type Action = [label: string, edits: Record<string, unknown>, playhead: string];
type Board = {
  headline: string;
  main: Panel[];
  caption: string;
  side: Panel[];
  facts: [label: string, value: string, look: ThemedLook | null][];
  marks: Float64Array | null;
  counters: string[];
  playhead: [path: string, frame: number] | null;
  choices: Choice[];
  actions: Action[];
  guests: ThemedLook[];
};

type Result = {
  /** The player computed it, and the server's verdicts are to come. */
  awaiting?: boolean;
  /** The player computed it, so it has no verdicts. */
  unjudged?: boolean;
  /** It has no runs yet, because the rules' tapes are still on their way. */
  early?: boolean;
  figures?: Figures | null;
  /** It is the saddles page's, with a point in place of runs. */
  probed?: boolean;
  /** The lowest minimum that the server found. */
  lowest?: Float64Array | null;
  /** A pattern for the link's fields on which the map does not depend. */
  mapIgnores?: string;
  posted?: boolean;
  scene: Scene;
  link: string;
  /** The x, y and loss of the start, or of the saddles page's point. */
  point: Float64Array;
  sliders: Record<string, Setting>;
  focus: number | null;
  /** A board may have none. */
  grid: Grid;
  mapKey: string;
  runs: Run[];
  factors?: Float64Array | null;
  swarm?: Swarm | null;
  anatomy?: Anatomy;
  warning?: string;
  board?: Board;
  /** What lies on a board's surface at each frame. */
  frames?: Overlay[][];
  /** The data set or the experiment, and its controls alone while there is no board yet. */
  subject?: string;
  blank?: Partial<Result>;
  /** Differs from board to board. */
  stamp?: string;
  /** The board is not yet whole, or not yet there. */
  pending?: boolean;
  /** The board's headline says why there is nothing to show. */
  refused?: boolean;
  /** Only Streamlit can compute this scene, and not the socket. */
  private?: boolean;
};
type SlideData = {
  /** Changes when the stage must be built anew. */
  key: string;
  course: string;
  language: string;
  index: number;
  count: number;
  /** Whether there is a slide to turn to. */
  before: boolean;
  after: boolean;
  title: string;
  text: string;
  equation: string;
  /** The stage's own controls make way for these. */
  bare: boolean;
  sliders: Record<string, Setting>;
  choices: Choice[];
  actions: Action[];
  question: { text: string; options: string[]; right: number | null; answer: string } | null;
  words: Record<string, string>;
  /** Says that it is a recording, if it is one. */
  note?: string;
  /** The scene's own page; the query for the address bar; and the address for students. */
  open?: string;
  link?: string;
  shared?: string;
};
/** As JSON from the server, or made from a tape when one is needed. */
type Figures = {
  shape: string;
  "2d"?: string;
  "3d"?: string;
  make?: (view: "2d" | "3d") => object;
};
type Fixtures = {
  /** Surfaces that have tapes bring this, and the next four. */
  live?: LiveSurface;
  conventions: Record<string, string>;
  schedules: Record<string, { label: string; equation: string; settings: Record<string, Setting> }>;
  layers: Record<string, string>;
  limits: Record<"steps" | "particles" | "seed", Pair>;
  atlas: Atlas | null;
  slide?: SlideData;
  /** Boards have one. */
  layout?: { runs: "rows" | "chooser" | ""; tabs: Choice | null };
  rules: Record<string, Rule>;
  rateScale: Setting;
  mostRuns: number;
};
type PageName = string;
type Page = {
  name: PageName;
  acknowledged: [string, number];
  notice: string;
  take: number;
  socket: string;
  qr: string;
  /** The static site's address, ending in a slash, or nothing. */
  site: string;
  /** The desk's token, if edits may be posted to it over the socket. */
  desk: string;
  /** The visitor has a lecture, which a reload would lose. */
  precious: boolean;
  /** The desk that sent it, and its place among that desk's payloads. */
  serial: [string, number];
};

type Payload = Result & Fixtures & { page: Page; edition?: string };

type SiteExample = { title: string; note: string; page: string; scene: Scene; content: string };
type SiteDeck = { title: string; deck: string };
/** What landscape/export/site.py tells every page of a static site. */
type SiteIndex = Fixtures & {
  surfaces: Record<
    string,
    {
      title: string;
      shows: string;
      mathml: string;
      home: Bounds;
      /** By page, and then by path. */
      sliders: Record<string, Record<string, Setting>>;
    }
  >;
  /** The JSON schema of each of a scene's fields. */
  fields: Record<string, any>;
  examples: SiteExample[];
  /** By name, and then by language. */
  lessons: Record<string, Record<string, SiteDeck>>;
  lectures: SiteDeck[];
  languages: Record<
    string,
    { name: string } & Record<"labels" | "notation", Record<string, string>>
  >;
};

/** How controls change the scene: `preview` while a hand is on one, `commit` when it lets go. */
type Editor = {
  scene(): Scene;
  preview(path: string, value: unknown): void;
  commit(path: string, value: unknown): void;
  /** Commits whatever has been previewed and not committed. */
  release(): void;
  /** Goes that many slides on. */
  turn(by: number): void;
  /** Where there is a server: the scene's address, and that of its QR code. */
  shared?(): { address: string; image: string };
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
  /** Where the loss is undefined, or has a kink or a pole. */
  mask: string;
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

/** All that a frame is drawn from. `scene` is as edited, and may be ahead of `result`. */
type Shown = {
  result: Result;
  scene: Scene;
  figures: Figures;
  atlas: Atlas | null;
  looks: Look[];
  theme: Theme;
  mostRuns: number;
  coordinate?: number;
};

/** Something on the picture that can be dragged. */
type Handle = {
  name: string;
  path: string;
  /** Its x, y and loss. */
  at(result: Result): Float64Array | undefined;
  /** The changes to the scene that put it at a point. */
  edits(point: number[], pixel: Pair, picture: import("./picture/picture.js").Picture): object;
};

/** What one page shows beside the picture, and adds to it. */
interface Side {
  element: HTMLElement;
  /** What stands above the picture, and what takes its place where there is no surface. */
  lead?: HTMLElement;
  main?: HTMLElement;
  /** `edited` are the looks of the scene as edited. */
  showSettings(show: Shown, edited: Look[]): void;
  draw(show: Shown, time: number): void;
  /** The page has no playback. */
  noPlayback?: boolean;
  /** Only the run in focus is drawn. */
  focusedOnly?: boolean;
  handles?: Handle[];
  paintBackground?(pen: CanvasRenderingContext2D, view: View, show: Shown): void;
  /** Changes when `paintBackground` would paint something else. */
  backgroundKey?(show: Shown): string;
  /** Paints on every frame, and returns pixels for labels to avoid. */
  paintOver?(pen: CanvasRenderingContext2D, view: View, show: Shown, time: number): Pair[];
}
