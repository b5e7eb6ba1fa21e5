// The types that the player's modules share. Those that the server sends are in server.d.ts.

type Pair = [number, number];
/** A point of the unit cube: across the window, up the window, and height. */
type Cube = [number, number, number];
type Box = { x: number; y: number; width: number; height: number };
/** A window's left, right, bottom and top. */
type Bounds = [number, number, number, number];
type SurfaceRunners = Record<"loss" | "gradient" | "hessian", import("./tapes/tape.js").TapeRunner>;

/** A state holds only the fields that have changed, and a grid belongs to the payloads after it. */
type Message = {
  state?: Partial<PageState>;
  grid?: GridData | null;
  payload?: Payload;
  progress?: JobProgress;
  exporting?: JobProgress | null;
  download?: Download;
  thumbnail?: Thumbnail;
  warming?: boolean;
};

/** One of landscape/server/requests.py. */
type PlayerRequest = { kind: string; number: number; [field: string]: any };
type SentFile = { name: string; data: string };
/** A source of recordings is told which one, or else finds it by the link. */
type OpenRequest = {
  page: string;
  link?: string;
  scene?: Scene;
  /** A visitor's changes to that scene, as the fields of a link. */
  changes?: string;
  recording?: StoredRecording | null;
  keep?: Partial<Scene>;
  rules?: RunSettings[];
  followed?: string;
  restart?: boolean;
  idle?: boolean;
};

/** Where a player's requests go and its messages come from: a server, or recordings. */
type Source = {
  /** Whether Python is behind it, and whether that answers now. */
  computes: boolean;
  online: boolean;
  send(requests: PlayerRequest[]): void;
  table?: SentFile | null;
  takeExport?(): Promise<Blob>;
};

type Shell = import("./shell/shell.js").Shell;

/** What the page around a shell is like. Each file in hosts/ makes one. */
type Host = {
  connect(shell: Shell): Source;
  /** The name of the page in the address. */
  page(): string;
  pages?: PageLink[];
  addressOf?(page: string): string | undefined;
  /** Follows an address without loading the player again. */
  go?(address: string): void;
  /** Called when the visitor has chosen something to look at. */
  chosen?(): void;
  /** If it is not given, it is loaded when it is needed. */
  library?: Library;
  app?: AppSetup & { routes: string };
  /** It is one element of someone else's page, which keeps the address bar and the keyboard. */
  embedded?: boolean;
  /** It is a figure in someone's page. */
  figure?: FigureOptions | null;
  /** It is in a frame of another page. */
  framed?: boolean;
  changed?(): void;
};

/** What Streamlit gives to a component. */
type StreamlitPart = {
  data: Uint8Array;
  parentElement: HTMLElement;
  setStateValue(name: string, value: unknown): void;
};

/** What is shown around a scene. */
type Place = {
  slide?: PlacedSlide;
  gallery?: Card[];
  /** The page's script has no stage. */
  hidden?: boolean;
  /** The scene is the page's own example, and not the visitor's choice. */
  unchosen?: boolean;
  notice?: string;
  /** As it was when it came. */
  scene?: Scene;
};

type PlacedSlide = Partial<
  Pick<SlideState, "before" | "after" | "address" | "sidebar" | "editable">
> & {
  deck: Pick<Deck, "title" | "language"> & {
    slides: (Omit<OwnSlide, "id"> & Pick<Partial<DeckSlide>, "recording" | "key">)[];
    practice?: Practice[];
  };
  index: number;
  position?: import("./shell/decks.js").Position;
  /** It came in its scene's link. */
  linked?: boolean;
  /** The option that was marked when the visitor last saw it, or −1 if it was revealed. */
  guess?: number;
  /** In the place of the slide's own. */
  words?: { title: string; notes: string };
};

/** `scene` is as it was before any edit. */
type SlideState = Omit<OwnSlide, "id" | "page"> & {
  course: string;
  language: string;
  index: number;
  count: number;
  before: boolean;
  after: boolean;
  /** Says that it is a recording, if it is one. */
  note: string;
  /** The query that opens it. */
  address: string | null;
  sidebar: Control[];
  /** It is of the visitor's own lecture. */
  editable: boolean;
  guess?: number;
  /** The option that the visitor chose first. */
  first?: number;
  /** Those of its deck, and the code of the visitor's answers to them. */
  exercises: ListedExercise[];
  code: string;
  /** At a lesson's end, those that practise it. */
  practice: ListedExercise[] | null;
};

type ListedExercise = { step: number; title: string; mark: "" | "done" | "wrong" };

/** See landscape/lessons/goals.py. */
type Goal = {
  ends?: keyof ReturnType<typeof import("./slides/goal.js").endings>;
  within?: number | null;
  lowest?: boolean;
  overshoots?: boolean | null;
  before?: number | null;
};

/** With any cards, the gallery takes the place of the scene. */
type StageState = PageState & { slide: SlideState | null; gallery: Card[] };

/** As in a lecture file, with an id that tells it from the others while they move. */
type OwnSlide = {
  id: string;
  title: string;
  notes: string;
  equation: string;
  controls: string[] | null;
  /** See `Question` in landscape/lessons/files.py. */
  question: Record<string, any> | null;
  goal?: Goal | null;
  hint?: string;
  speaker_notes?: string;
  plain?: boolean;
  text_only?: boolean;
  cases?: Record<string, any>[];
  page: string;
  scene: Scene;
};
/** `lastFiled` is the lecture as the owner's file last had it, in JSON. */
type OwnLecture = { title: string; language: string; slides: OwnSlide[]; lastFiled?: string };

/** See landscape/text/catalogues.py. */
type Catalogue = { name: string; messages: Record<string, string[]>; forms: number[] };

/** How controls change the scene: `preview` while a hand is on one, `commit` when it lets go. */
type Editor = import("./player.js").Player;

/** `unmarked` says so, if the player sampled it and may have missed critical points. */
type Grid = GridData & { unmarked?: string };

/** A run as the player computes it. `broke` says what became of the step after its last. */
type RawRun = Pick<RunData, "index" | "path" | "loss" | "slope" | "lr" | "epsilon" | "inner"> & {
  broke: "" | "undefined" | "overflowed" | "rule";
};

/** A payload, or one that the player computed. The picture is only given those with a grid. */
type Result = Omit<Payload, "grid"> & {
  grid: Grid;
  /** The player computed it. */
  own?: boolean;
  /** And the server's is to come. */
  awaiting?: boolean;
  /** Samples the surface closely, for the contours. */
  finer?: () => Float64Array;
  /** The loss anywhere, for the side view. */
  lossAt?: (x: number, y: number) => number;
};

type Theme = {
  dark: boolean;
  font: string;
  /** It is for a hall, with larger lettering and stronger lines. */
  hall: boolean;
  /** The size of the smallest lettering. */
  small: number;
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
type RunLook = { label: string; color: string; dash: number[] };

/** Maps the unit cube onto the screen. */
type View = {
  /** Where marks may be drawn. */
  frame: Box;
  screen(point: Cube): Pair;
  /** The window's coordinates, 0 to 1, of the surface under a pixel. */
  pick(pixel: Pair): Pair | null;
  /** Whether a hill stands between the point and the eye. */
  hidden(point: Cube): boolean;
  /** In 3D, Plotly's scene for the same mapping. */
  scene?: Record<string, any>;
  /** Where the eye is in the cube's coordinates; null for the flat view. */
  eye: Cube | null;
};

/** All that a frame is drawn from. `scene` is as edited, and may be ahead of `result`. */
type Shown = {
  result: Result;
  scene: Scene;
  layout: PageLayout;
  controls: SideControls;
  looks: RunLook[];
  /** The run that the page is about, in the result's scene. */
  focus: number | null;
  /** The run that the visitor is pointing at. */
  pointed: number | null;
  /** The names of the parts that are shown. */
  chosen: Set<string>;
  theme: Theme;
};

/** Something that a scene's `panels` can name: a chart, or an element with words. */
type Part = { name: string; title: string; rare?: boolean; element?: HTMLElement };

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
interface SidePanel {
  element: HTMLElement;
  /** What stands above the picture, and what takes its place where there is no surface. */
  lead?: HTMLElement;
  main?: HTMLElement;
  parts(result: Result, layout: PageLayout): Part[];
  /** `edited` are the looks of the scene as edited. */
  showSettings(show: Shown, edited: RunLook[]): void;
  draw(show: Shown, time: number): void;
  /** The step at which it waits, where that tells more than playing to the end. */
  opensAt?: number;
  /** The page has no playback. */
  noPlayback?: boolean;
  /** Only the run in focus is drawn. */
  focusedOnly?: boolean;
  handles?: Handle[];
  paintBackground?(pen: CanvasRenderingContext2D, view: View, show: Shown): void;
  /** Changes when `paintBackground` would paint something else. */
  backgroundKey?(show: Shown): unknown;
  /** Paints on every frame, and returns pixels for labels to avoid. */
  paintOver?(pen: CanvasRenderingContext2D, view: View, show: Shown, time: number): Pair[];
}
