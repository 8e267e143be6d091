// A DSH plugin for the demo: prints the working model's steps, and each request to the advisor with its answer.

export const name = 'advisor-demo-output'

const extractText = blocks =>
  blocks
    .map(block => (block.type === 'text' ? block.text : ''))
    .join('')
    .trim()
const printSection = (title, text) => console.log(`\n=== ${title}\n${text.replace(/^/gm, '    ')}`)

export function apply(ctx) {
  let hasPrintedPrompt = false

  ctx.on('llm/stream', async function* (request, next) {
    if (!request.sessionId?.startsWith('advisor-')) return yield* next()
    if (!hasPrintedPrompt) printSection("The advisor's prompt, the same in every review", request.system)
    hasPrintedPrompt = true
    printSection(
      `Sent to the advisor (${request.provider}/${request.model})`,
      extractText(request.messages.at(-1).content),
    )
    const blocks = []
    for await (const chunk of next()) {
      if (chunk.type === 'block-end') blocks.push(chunk.block)
      if (chunk.type === 'finish')
        printSection(
          "The advisor's answer",
          chunk.reason.failure?.message ?? (extractText(blocks) || '(it looks something up)'),
        )
      yield chunk
    }
  })

  ctx.on('session/event', (_, { type, data }) => {
    if (type === 'user/message' && data.source.kind === 'user') printSection('The user', extractText(data.content))
    if (type === 'user/message' && data.source.kind === 'advisor')
      printSection('Told to the working model', extractText(data.content))
    if (type !== 'assistant/message') return
    const calls = data.message.content
      .filter(block => block.type === 'tool-call')
      .map(toolCall => `${toolCall.name} ${toolCall.arguments.slice(0, 200)}`)
    printSection('The working model', [extractText(data.message.content), ...calls].filter(Boolean).join('\n'))
  })
}
