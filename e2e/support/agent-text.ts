export function agentText(name: string, instructions: string, fields = ""): string {
  return `---\nname: ${name}\ndescription: The ${name} agent.\n${fields}---\n\n${instructions}\n`;
}
