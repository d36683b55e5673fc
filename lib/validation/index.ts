// What platforms use of this folder.
export { hostAddress, isIpv6, overlaps, prefixLength, subnet } from "./addresses";
export { shortName } from "./names";
export { Problems } from "./problems";
export { familyOf } from "./ranges";
export {
  anything,
  flag,
  integer,
  known,
  list,
  map,
  object,
  oneOf,
  readProps,
  refine,
  required,
  type Rule,
  type Rules,
  text,
} from "./rules";
export { show } from "./show";
export {
  bareUrl,
  baseUrl,
  cidr,
  dnsLabel,
  dnsName,
  host,
  ipAddress,
  line,
  lowerCase,
  macAddress,
  matching,
  password,
  PLAIN_SECRET,
  tags,
  url,
  urlOf,
} from "./values";
