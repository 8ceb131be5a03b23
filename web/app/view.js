// One reading of one file, and how it is being looked at: what is folded, selected and in sight.
import { Layers } from '../data/layers.js';
import { Outline } from '../data/outline.js';
import { NONE } from '../data/records.js';
import { trace } from '../data/trace.js';
import { Camera } from '../graph/camera.js';
import { emphasizeHits, emphasizeTrace } from '../graph/emphasis.js';
import { routesOf } from '../graph/routes.js';
import { Scene } from '../graph/scene.js';
import { whileBusy } from '../ui/notices.js';
import { boxShowing, openingPlace, pin, watchedItem } from './place.js';
/** @import { Options, Subject, Summary, Topology } from '../data/records.js' */
/** @import { Arrangement, ServedSource } from '../data/source.js' */
/** @import { Direction } from '../data/trace.js' */
/** @import { Emphasis } from '../graph/emphasis.js' */
/** @import { Routes } from '../graph/routes.js' */
/** @import { App, EventName } from './app.js' */

/** @typedef {{graph: number, node: number, text: string} | {tensor: number, text: string}} Badge */

export class View {
  /** @type {Subject | null} */
  selection = null;
  /** An input of the selected node to point out, or NONE. */
  selectedInput = NONE;
  /** Whether the selection is one of a run of key presses, which Back skips. */
  isStep = false;
  /** Of a selected value or tensor, to find it again after a reload. */
  selectedName = '';
  selectedBox = NONE;
  /** @type {Routes | null} */
  selectedRoutes = null;
  /** @type {Emphasis | null} */
  emphasis = null;
  /** @type {Direction | null} */
  traced = null;
  /** @type {number[] | null} the rows of Layers that the search finds */
  hits = null;
  /** @type {Map<number, string>} */
  boxBadges = new Map();

  /** Which of the selection's boxes was picked, in this scene. An open loop has three. */
  #chosenBox = NONE;
  /** @type {Badge[]} */
  #badges = [];
  /** @type {(() => Emphasis) | null} */
  #traceEmphasis = null;
  /** @type {(() => Emphasis) | null} */
  #hitEmphasis = null;
  /** @type {Promise<Layers> | undefined} */
  #layers;
  /** @type {Promise<Topology> | undefined} */
  #topology;
  /** What the latest request asked for. Changes build on this, so that quick ones add up. */
  wanted;
  #life = new AbortController();
  /** Ends when the file is closed or read again. */
  signal = this.#life.signal;

  /** @param {App} app @param {ServedSource} source */
  static async load(app, source) {
    const [summary, outline, scene] = await Promise.all([
      source.json('summary'),
      source.bytes('outline').then((buffer) => new Outline(buffer)),
      source.bytes('scene').then((buffer) => new Scene(buffer)),
    ]);
    return new View(app, source, summary, outline, scene);
  }

  /**
   * @param {App} app @param {ServedSource} source @param {Summary} summary
   * @param {Outline} outline @param {Scene} scene
   */
  constructor(app, source, summary, outline, scene) {
    this.app = app;
    this.source = source;
    this.summary = summary;
    this.outline = outline;
    this.scene = scene;
    this.options = summary.options;
    this.open = outline.data.itemOpen;
    /** @type {Arrangement} */
    this.wanted = { outline, open: this.open, options: this.options };
    this.camera = new Camera(app.screen, () => this.#emit('camera'));
    this.isPlaced = false;
  }

  /** @param {EventName} name */
  #emit(name) {
    if (this.app.view === this) {
      this.app.emit(name);
    }
  }

  close() {
    this.#life.abort();
  }

  get isTree() {
    return this.summary.graphs[this.options.graph].isTree;
  }

  /** The first edge that the selection lights, or -1. */
  get selectedEdge() {
    return this.selectedRoutes?.findIndex(Boolean) ?? -1;
  }

  layers() {
    return (this.#layers ??= this.source
      .json('layers')
      .then((table) => new Layers(table, this.summary.graphs)));
  }

  /** @param {number | string} category its number or its name */
  categoryColor(category) {
    const index =
      typeof category === 'string' ? this.summary.categories.indexOf(category) : category;
    return this.app.colorsOf(this.scene)[this.scene.data.categoryColors[index]];
  }

  /** @param {number} dx @param {number} dy on the screen */
  pan(dx, dy) {
    const { x, y, scale } = this.camera;
    this.camera.jump(
      this.camera.bounded({ x: x - dx / scale, y: y - dy / scale, scale }, this.scene.whole),
    );
  }

  // ---- Folding and options ----

  /**
   * Lays out anew. False if a later request has overtaken this one.
   * @param {Partial<Arrangement>} change
   * @param {number} [folded] the item that is opened or closed, whose box stays put
   */
  async arrange(change, folded) {
    const wanted = (this.wanted = { ...this.wanted, ...change });
    const work = whileBusy('Laying out…', this.source.layOut(wanted));
    const { buffer, open } = await work.catch((error) => {
      this.wanted = { outline: this.outline, open: this.open, options: this.options };
      throw error;
    });
    if (wanted !== this.wanted) {
      return false;
    }
    const before = this.scene;
    const isAfresh = folded === undefined && this.camera.shows(before.whole);
    const item =
      wanted.outline === this.outline && !isAfresh ? (folded ?? watchedItem(this)) : NONE;
    const oldBox = boxShowing(this, item);
    wanted.open = open;
    this.#chosenBox = NONE;
    Object.assign(this, wanted, { scene: new Scene(buffer) });
    const newBox = boxShowing(this, item);
    if (oldBox === NONE || newBox === NONE) {
      this.camera.jump(openingPlace(this));
    } else {
      pin(this.camera, before, oldBox, this.scene, newBox, folded !== undefined);
    }
    this.#mark();
    this.#emit('scene');
    return true;
  }

  /** @param {number} item */
  toggle(item) {
    const open = this.wanted.open.slice();
    open[item] ^= 1;
    return this.arrange({ open }, item);
  }

  /** @param {Partial<Options>} change */
  setOptions(change) {
    return this.arrange({ options: { ...this.wanted.options, ...change } });
  }

  /** Shows a graph on its own. @param {number} graph */
  async showGraph(graph) {
    const options = { ...this.wanted.options, graph };
    const outline = new Outline(await this.source.bytes('outline', options, { method: 'POST' }));
    const { selection } = this;
    if (selection && (selection.item !== undefined || outline.itemOf(selection) === NONE)) {
      this.selection = null;
    }
    return this.arrange({ outline, open: outline.data.itemOpen, options });
  }

  // ---- Selection ----

  /** @param {number} box @returns {Subject} */
  subjectOfBox(box) {
    const { boxItem, boxGraph, boxValue } = this.scene.data;
    return boxItem[box] === NONE
      ? { graph: boxGraph[box], value: boxValue[box] }
      : this.outline.subjectOf(boxItem[box]);
  }

  /** @param {Subject | null} subject @param {{isStep?: boolean, input?: number, box?: number}} [how] */
  select(subject, { isStep = false, input = NONE, box = NONE } = {}) {
    Object.assign(this, { selection: subject, selectedInput: input, isStep, traced: null });
    this.#traceEmphasis = null;
    this.#chosenBox = box;
    this.#mark();
    this.#emit('selection');
  }

  /**
   * Selects it, opens the scopes around it, and brings it into sight.
   * @param {Subject} subject @param {{isStep?: boolean, centers?: boolean}} [how]
   */
  async goTo(subject, how) {
    if (subject.node !== undefined && this.outline.itemOf(subject) === NONE && this.app.canLayOut) {
      const isInMain = subject.graph === 0 || this.options.graph !== 0;
      await this.showGraph(isInMain ? 0 : (subject.graph ?? 0));
      if (this.outline.itemOf(subject) === NONE) {
        await this.showGraph(subject.graph ?? 0);
      }
    }
    this.select(subject, how);
    const item = this.outline.itemOf(subject);
    const closed =
      item === NONE ? [] : this.outline.ancestors(item).filter((around) => !this.open[around]);
    if (closed.length > 0) {
      const open = this.wanted.open.slice();
      closed.forEach((around) => (open[around] = 1));
      await this.arrange({ open }, closed[0]);
    }
    const box =
      this.selectedBox === NONE
        ? (this.scene.data.edgeFrom[this.selectedEdge] ?? NONE)
        : this.selectedBox;
    if (box !== NONE && this.selection === subject) {
      this.camera.reveal(this.scene.rect(box), how?.centers);
    }
  }

  /** Works out what the selection, the search, the trace and the badges mean in this scene. */
  #mark() {
    const { scene, outline, selection } = this;
    const { graph, value, tensor } = selection ?? {};
    const { edgeFrom, edgeTo, edgeLink, linkGraph, linkValue } = scene.data;
    const isValue = graph !== undefined && value !== undefined && tensor === undefined;
    const shown = isValue
      ? scene.boxOfValue(graph, value)
      : boxShowing(this, outline.itemOf(selection ?? {}));
    const box = (this.selectedBox = this.#chosenBox === NONE ? shown : this.#chosenBox);
    /** @param {number} edge */
    const isLit = (edge) =>
      isValue
        ? linkValue[edgeLink[edge]] === value && linkGraph[edgeLink[edge]] === graph
        : edgeFrom[edge] === box || edgeTo[edge] === box;
    this.selectedRoutes = selection && !this.isTree ? routesOf(scene, isLit) : null;
    this.emphasis = (this.#traceEmphasis ?? this.#hitEmphasis)?.() ?? null;
    this.boxBadges = new Map(
      this.#badges.map((badge) => [scene.boxOfItem(outline.itemOf(badge)), badge.text]),
    );
    this.boxBadges.delete(NONE);
    this.#emit('marks');
  }

  // ---- Marks ----

  /** Replaces the red badges. A folded scope shows one from inside it. @param {Badge[]} badges */
  setBadges(badges) {
    this.#badges = badges;
    this.#mark();
  }

  /** @param {number[] | null} hits */
  async setHits(hits) {
    this.hits = hits;
    const layers = hits && (await this.layers());
    if (hits !== this.hits) {
      return;
    }
    const rows = new Set(hits);
    this.#hitEmphasis =
      layers &&
      (() =>
        emphasizeHits(this.scene, this.outline, (graph, node) =>
          rows.has(layers.rowOf(graph, node)),
        ));
    this.#mark();
    this.#emit('hits');
  }

  /** Where a trace of the selection starts: a value, a node, or the nodes of a scope. @param {Subject} subject */
  #traceStart({ graph = 0, value, node, item = 0 }) {
    if (value !== undefined || node !== undefined) {
      return {
        graph,
        values: value === undefined ? [] : [value],
        nodes: value === undefined && node !== undefined ? [node] : [],
      };
    }
    const { itemGraph, itemNode, itemEnd } = this.outline.data;
    const inside = itemNode
      .slice(item, itemEnd[item])
      .filter((at, i) => at !== NONE && itemGraph[item + i] === itemGraph[item]);
    return { graph: itemGraph[item], values: [], nodes: [...inside] };
  }

  /** Dims all but what flows into the selection, or out of it; the same again ends that. @param {Direction} direction */
  async toggleTrace(direction) {
    const { selection } = this;
    const topology = await (this.#topology ??= this.source.json('topology'));
    if (!selection || selection !== this.selection) {
      return;
    }
    this.traced = this.traced === direction ? null : direction;
    const reached =
      this.traced && trace(topology, this.summary.graphs, this.#traceStart(selection), direction);
    this.#traceEmphasis = reached && (() => emphasizeTrace(this.scene, this.outline, reached));
    this.#mark();
  }
}
