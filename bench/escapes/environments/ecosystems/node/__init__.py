"""JavaScript and TypeScript, with npm, pnpm or Yarn."""
