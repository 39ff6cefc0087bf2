export { type Listening, listen } from '../http/listen.ts'
