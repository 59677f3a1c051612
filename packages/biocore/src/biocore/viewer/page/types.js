/** The shapes that pass between the page's modules, the server and a tool's layers. */

/**
 * @typedef {object} Channel
 * @property {string} name
 * @property {string} type
 * @property {number} rate Samples per second.
 * @property {string} unit Empty where the file states none.
 * @property {number | null} millivolts How many one unit is, if it is a voltage.
 * @property {number} usualSize Peak to peak, in the unit.
 */

/**
 * @typedef {object} Clock The wall clock at the first sample.
 * @property {number} seconds Since 1970, or since midnight if the file has no date.
 * @property {boolean} hasDate
 */

/**
 * @typedef {object} Recording
 * @property {number} duration Seconds.
 * @property {Clock | null} clock
 * @property {Channel[]} channels
 * @property {string[]} warnings
 */

/**
 * @typedef {object} Trace
 * @property {Float64Array} times Where each column starts, in seconds.
 * @property {Float64Array} low NaN where samples are missing.
 * @property {Float64Array | null} high Null if each column is one sample.
 */

/**
 * @typedef {object} Viewport
 * @property {number} start Seconds.
 * @property {number} stop
 * @property {number} width Pixel columns.
 * @property {number[]} channels
 */

/**
 * @typedef {object} Picture What the server sent for a viewport.
 * @property {Viewport} viewport
 * @property {Record<number, Trace>} traces By channel.
 * @property {boolean} isComplete
 * @property {any} layers The tool's own, or null until its analysis ends.
 */

/**
 * @typedef {object} Lane One channel's strip of a canvas, in CSS pixels.
 * @property {number} channel
 * @property {number} top
 * @property {number} traceBottom The tool may use the rest of the lane.
 * @property {number} bottom
 * @property {number} centre The value halfway down the trace.
 * @property {number} pixelsPerUnit
 */

/**
 * @typedef {object} Frame A canvas being drawn, with the edges of its plot in CSS pixels.
 * @property {CanvasRenderingContext2D} pen
 * @property {number} left
 * @property {number} right
 * @property {number} top Above it is the tool's header.
 * @property {number} bottom
 * @property {number} start Seconds at `left`.
 * @property {number} stop Seconds at `right`.
 * @property {Lane[]} lanes
 */

/**
 * @typedef {object} Point A place on the signal.
 * @property {number} time Seconds.
 * @property {number} channel
 * @property {number} value In the channel's unit.
 */

/**
 * @typedef {object} Command Something that a key does, and a button with this `id`.
 * @property {string} id
 * @property {string} label
 * @property {string[]} keys As in `KeyboardEvent.key`, perhaps after `Ctrl+` or `Shift+`.
 * @property {() => unknown} run
 */

/**
 * @typedef {object} Mode What a drag or a click on the signal does. With no `drag`, it pans.
 * @property {string} label
 * @property {string} hint
 * @property {string} key
 * @property {(from: Point, to: Point, isDone: boolean) => void} [drag]
 * @property {(point: Point) => void} [click]
 */

/**
 * @typedef {object} Host What a tool's layers may use of the page.
 * @property {Recording} recording
 * @property {URLSearchParams} settings The tool's own, which the address keeps.
 * @property {() => number[]} shownChannels
 * @property {(question: string, query?: object) => Promise<any>} ask About this file.
 * @property {(change: object) => Promise<void>} edit Saves a change that can be undone.
 * @property {() => Promise<void>} analyseAgain
 * @property {(forward: boolean) => Promise<boolean>} goToFinding False if there is none.
 * @property {() => void} refresh Asks the server again, then draws.
 * @property {() => void} redraw
 * @property {(seconds: number, decimals?: number) => string} formatTime
 */

/**
 * @typedef {object} Layers What a tool adds to the page for one file.
 * @property {HTMLElement} panel
 * @property {Command[]} commands
 * @property {Mode[]} modes
 * @property {boolean} startsOnPaper
 * @property {number} header Pixels above the lanes of the signal.
 * @property {number} overviewHeader Pixels above the lanes of the overview.
 * @property {number} laneFooter The share of each lane that lies below its trace.
 * @property {() => object} query Goes with every question to the server.
 * @property {(frame: Frame, picture: Picture) => void} drawUnder
 * @property {(frame: Frame, picture: Picture) => void} drawOver
 * @property {(frame: Frame, picture: Picture) => void} drawOverview
 * @property {(overview: Picture) => void} onOverview Called with each new one.
 * @property {(point: Point) => void} [onPointer]
 * @property {(point: Point) => void} [onClick] While the signal is being moved.
 * @property {(span: [number, number]) => void} [onFinding]
 */

export {};
