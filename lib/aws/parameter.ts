import { GetParameterCommand, ParameterNotFound, SSMClient } from '@aws-sdk/client-ssm'

const READ_MS = 8000

let client: SSMClient | undefined

/** One SSM parameter, decrypted; `undefined` if there is none. */
export async function readParameter(Name: string): Promise<string | undefined> {
  client ??= new SSMClient({})
  try {
    const command = new GetParameterCommand({ Name, WithDecryption: true })
    return (await client.send(command, { abortSignal: AbortSignal.timeout(READ_MS) })).Parameter
      ?.Value
  } catch (error) {
    if (error instanceof ParameterNotFound) return undefined
    throw error
  }
}
