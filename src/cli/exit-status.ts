export const EXIT = { done: 0, gateFailed: 1, badInput: 2, incomplete: 3, bug: 70 } as const;
