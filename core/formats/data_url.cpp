#include "core/formats/data_url.h"

#include <openssl/evp.h>

namespace whittle {

std::string make_jpeg_data_url(std::string_view jpeg) {
  std::string base64(((jpeg.size() + 2) / 3 * 4) + 1, ' ');
  base64.resize(EVP_EncodeBlock(reinterpret_cast<unsigned char*>(base64.data()),
                                reinterpret_cast<const unsigned char*>(jpeg.data()), static_cast<int>(jpeg.size())));
  return "data:image/jpeg;base64," + base64;
}

}  // namespace whittle
