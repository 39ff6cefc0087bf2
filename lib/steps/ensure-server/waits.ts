import type { StepDefinition } from '../../index.ts'

const deleting = {
  minutes: 30,
  remedy:
    "Have the cloud's operator finish that deletion or reset its state. A volume that you rename is left behind.",
}

export const waits = {
  WaitingForImage: {
    minutes: 90,
    remedy:
      'Create that Image, or read its conditions, and check that import-image or ORC runs in this namespace.',
  },
  WaitingForIPAddressClaim: {
    minutes: 15,
    remedy: 'Check that the pool exists and has a free address, and that its controller runs.',
  },
  WaitingForVolume: {
    minutes: 30,
    remedy:
      "Find the cause in Cinder's messages, or have the cloud's operator delete the volume, which is then made again.",
  },
  InstanceNotReady: {
    minutes: 30,
    remedy:
      "Find the cause with `openstack server event list INSTANCE`, or have the cloud's operator look at its host.",
  },
  Deleting: deleting,
  DeletingTwins: deleting,
} satisfies StepDefinition['waits']
