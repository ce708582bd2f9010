export type Target = string | { tool: string; args: Record<string, unknown> };
