/** Builds the playground as a static site. */

import { defineConfig } from 'vite';

export default defineConfig({
  root: 'playground',
  base: './',
  worker: { format: 'es' },
  build: { chunkSizeWarningLimit: 1500 },
});
