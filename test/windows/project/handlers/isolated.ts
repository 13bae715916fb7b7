export default async ({ file }, ctx) => `${process.pid} ${await ctx.workspace.readText(file)}`;
