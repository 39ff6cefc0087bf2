import { provisioningAddress } from './addresses.ts'
import type { Inputs } from './inputs.ts'
import { baseUrl, rootfsUrl } from './ironic-urls.ts'
import type { Provisioning } from './objects.ts'

export const IMAGE_DIRECTORY = '/shared/html/images'
export const REGISTRIES_CONF = '/etc/containers/registries.conf'

const AGENT = `${IMAGE_DIRECTORY}/ironic-python-agent`
const CA_BUNDLE = '/etc/pki/ca-trust/source/anchors/openshift-config-user-ca-bundle.crt'

/** Variables in their order. One that is `undefined` is left out. */
export type Variables = Record<string, string | undefined>

export interface Environment {
  controller: Variables
  init: Variables
  /** Those that assisted-service reads from the Secret. */
  published: Record<string, string>
}

export function environmentOf(
  provisioning: Provisioning,
  { images, proxy, serviceNetwork, sshKey }: Inputs,
  addresses: readonly string[],
): Environment {
  const { additionalNTPServers, unsupportedConfigOverrides } = provisioning.spec
  const published = {
    IRONIC_BASE_URL: baseUrl(addresses),
    IRONIC_AGENT_IMAGE: unsupportedConfigOverrides.ironicAgentImage || images.baremetalIronicAgent,
    IRONIC_RAMDISK_SSH_KEY: sshKey,
  }
  const stack = serviceNetwork.length > 0 ? serviceNetwork : addresses
  const bootAddress = provisioningAddress(provisioning)
  const unproxied = new Set([...proxy.noProxy.split(',').map((each) => each.trim()), ...addresses])
  return {
    published,
    init: {
      IP_OPTIONS: ipOptions(bootAddress ? [bootAddress] : stack),
      MACHINE_OS_IMAGES_IMAGE: images.machineOSImages,
    },
    controller: {
      HTTP_PROXY: proxy.httpProxy || undefined,
      HTTPS_PROXY: proxy.httpsProxy || undefined,
      NO_PROXY: [...unproxied].filter(Boolean).join(',') || undefined,
      DEPLOY_ISO: `${AGENT}.iso`,
      DEPLOY_INITRD: `${AGENT}.initramfs`,
      DEPLOY_KERNEL: `${AGENT}.kernel`,
      IMAGE_SHARED_DIR: IMAGE_DIRECTORY,
      IRONIC_BASE_URL: published.IRONIC_BASE_URL,
      IRONIC_AGENT_IMAGE: published.IRONIC_AGENT_IMAGE,
      REGISTRIES_CONF_PATH: REGISTRIES_CONF,
      IP_OPTIONS: ipOptions(stack),
      ADDITIONAL_NTP_SERVERS: additionalNTPServers.join(','),
      CA_BUNDLE,
      IRONIC_ROOTFS_URL: rootfsUrl(addresses),
      IRONIC_RAMDISK_SSH_KEY: published.IRONIC_RAMDISK_SSH_KEY,
    },
  }
}

/** The kernel argument for the families of these addresses or networks; IPv4 if there are none. */
function ipOptions(addresses: readonly string[]): string {
  const sixes = addresses.filter((address) => address.includes(':')).length
  if (sixes === 0) return 'ip=dhcp'
  return sixes === addresses.length ? 'ip=dhcp6' : 'ip=dhcp,dhcp6'
}
