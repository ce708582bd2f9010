import { defineConfig } from 'vite';

export default defineConfig({
  logLevel: 'warn',
  build: {
    outDir: '../dist/viewer',
    emptyOutDir: true,
    modulePreload: false,
    license: { fileName: 'licenses.md' },
    // The server knows these files by name, and serves no others.
    rolldownOptions: { output: { entryFileNames: 'viewer.js', assetFileNames: 'viewer[extname]' } },
  },
});
