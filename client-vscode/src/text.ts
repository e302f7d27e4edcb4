/** Keep text from files and models from becoming markup in the editor's widgets. */

const ZERO_WIDTH_SPACE = "\u200b";

/** For notifications, where `[label](command:...)` would be a link that runs a command. */
export function withoutLinks(text: string): string {
  return text.replaceAll("](", `]${ZERO_WIDTH_SPACE}(`);
}

/** For one-line labels, where `$(name)` would be an icon. */
export function plainLabel(text: string): string {
  return text.replaceAll("$(", `$${ZERO_WIDTH_SPACE}(`).replace(/\s+/g, " ").trim();
}
