// landscape/player/assets.py makes the module itself from the catalogues in landscape/text/locales/.
export const CATALOGUES: Record<string, Catalogue>;
