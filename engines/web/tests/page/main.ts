/** Makes the functions of the other modules callable from Node.js. */

import * as benchmarks from './benchmarks.ts';
import * as library from './library.ts';
import * as playback from './playback.ts';
import * as scenes from './scenes.ts';

const pageFunctions = { ...benchmarks, ...library, ...playback, ...scenes };
export type PageFunctions = typeof pageFunctions;
Object.assign(globalThis, { pageFunctions });
