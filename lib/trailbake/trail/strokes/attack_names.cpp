#include "trailbake/core/text.h"
#include "trailbake/trail/strokes/strikes.h"

#include <array>

namespace trailbake {
namespace {

struct Evidence {
    double odds = 0;
    const char* globs = ""; ///< Each matches one word.
};

/// The first that matches decides, so "Attack_Idle" is no attack, and "Jump_Attack" is one.
constexpr std::array<Evidence, 4> vocabulary{
    {{-7, "*idle* *death* die dies dying dead *react* hurt* damage* attacked punched kicked"},
     {4, "*attack* atk* atack* ataque* attaque* angriff* *slash* *slice* *punch* *kick* *swipe* "
         "*thrust* *strike* *smash* *uppercut* stab stabb* chop chopping cut cuts swing* slam* jab "
         "hook bite* biting claw* cleave* bash* headbutt* sting lunge* combo* whirlwind"},
     {-7, "*walk* run runn* *jog* *sprint* *strafe* move* moving turn* sneak* crouch* crawl* "
          "climb* swim* fly* hover* glid* gallop* trot* canter* *jump* hop fall* land* roll* "
          "dodg* evad* slid* flip* *backflip* hit hits *gethit* *impact* *knock* stun* stagger* "
          "flinch* dizzy defeat* block* parry* defen* guard* sit sitt* sitdown stand* getup "
          "kneel* lie lying lay* sleep* rest wake* awake* spawn* reviv* resurrect* danc* cheer* "
          "victory win taunt* emote* wave waving talk* yes no clap* greet* salut* roar* howl* "
          "bark* scream* eat* drink* pick* interact* use push* pull* carry* hold* open* driv* "
          "equip* unequip* draw sheath* unsheath* *reload* aim* *shoot* shot fire firing throw* "
          "cast* spell* summon* heal* pose tpose"},
     {2, "melee* sword* axe spear* spin spinning heavy light skill* special* finisher*"}}};

/// In lower case. "Sword1HSlash_02" has "sword", "h" and "slash".
std::vector<std::string> words_of(std::string_view name) {
    const auto is_upper = [](char letter) { return letter >= 'A' && letter <= 'Z'; };
    const auto is_lower = [&](std::size_t at) {
        return at < name.size() && name[at] >= 'a' && name[at] <= 'z';
    };
    std::vector<std::string> words(1);
    for (std::size_t at = 0; at < name.size(); ++at) {
        if (!is_lower(at) && (!is_upper(name[at]) || is_lower(at - 1) || is_lower(at + 1))) {
            words.emplace_back();
        }
        if (is_lower(at) || is_upper(name[at])) {
            words.back() += lower_case(name.substr(at, 1));
        }
    }
    return words;
}

double name_odds(const std::string& name) {
    const std::vector<std::string> words = words_of(name);
    for (const Evidence& evidence : vocabulary) {
        for (const std::string_view glob : split(evidence.globs, ' ')) {
            if (std::ranges::any_of(words, [&](auto& word) { return matches_glob(glob, word); })) {
                return evidence.odds;
            }
        }
    }
    return 0;
}

} // namespace

double attack_prior(std::span<const std::string> names) {
    std::vector<double> odds = mapped(names, name_odds);
    odds.push_back(0);
    const auto range = std::ranges::minmax(odds);
    return range.max > 0 ? range.max
                         : range.min; // An attack that is mixed with a run is still one.
}

} // namespace trailbake
