// Speaks version 2 of distcheck's line protocol (docs/other-languages.md). C++17, with no dependencies.
//
//     distcheck::Program<std::mt19937_64> program("mylib");
//     program.implements("exponential", "Exponential")
//         .limit("rate > 1e6", "the table ends there")
//         .at("cdf", "my_cdf({x}, {rate})", [](auto& p, double x) { return my_cdf(x, p[0]); })
//         .sampler("MyExponential({rate})", [](auto& p) { return MyExponential(p[0]); });
//     return program.serve();

#ifndef DISTCHECK_HPP
#define DISTCHECK_HPP

#include <cstdint>
#include <cstring>
#include <functional>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

namespace distcheck {

using Numbers = std::vector<double>;

// The fields of a request. The parameters come first, in the catalog's order or as they were declared.
struct Fields {
    std::vector<Numbers> arrays;

    double operator[](std::size_t index) const { return arrays.at(index).at(0); }
    const Numbers& vector(std::size_t index) const { return arrays.at(index); }
};

inline Numbers decode(const std::string& field) {
    Numbers numbers(field.size() / 16);
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        std::uint64_t bits = std::stoull(field.substr(16 * i, 16), nullptr, 16);
        std::memcpy(&numbers[i], &bits, sizeof bits);
    }
    return numbers;
}

inline std::string encode(const Numbers& numbers) {
    std::string field(16 * numbers.size(), '0');
    char* digit = field.data();
    for (double number : numbers) {
        std::uint64_t bits;
        std::memcpy(&bits, &number, sizeof bits);
        for (int shift = 60; shift >= 0; shift -= 4) *digit++ = "0123456789abcdef"[bits >> shift & 15];
    }
    return field;
}

// `Engine` is a generator that can be made from a seed, such as std::mt19937_64.
template <class Engine>
class Program {
public:
    // Each method takes the spelling of its call, which findings show. It may be empty.
    class Implementation {
    public:
        Implementation(Program& program, std::string name, std::string heading)
            : program_(program), name_(std::move(name)), heading_(std::move(heading)) {}

        // Any other line of the greeting, such as declare("accuracy", "ppf 1e-4").
        Implementation& declare(const std::string& kind, const std::string& text = "") {
            lines_ += kind + " " + name_ + " " + text + "\n";
            return *this;
        }

        Implementation& parameter(const std::string& name, const std::string& range) {
            return declare("parameter", name + " " + range);
        }

        Implementation& support(const std::string& support) { return declare("support", support); }

        // It holds for `methods`, which are separated by spaces, or for all.
        Implementation& limit(const std::string& when, const std::string& reason, const std::string& methods = "") {
            return declare("limit", methods + " where " + when + ": " + reason);
        }

        // A method in its general form, which vectors need: from the fields to the numbers of the answer.
        Implementation& method(const std::string& method, const std::string& spelling,
                               std::function<Numbers(const Fields&)> answer) {
            heading_ += " " + method;
            answers_[method] = std::move(answer);
            return spelling.empty() ? *this : declare("spell", method + " " + spelling);
        }

        // A density, a tail, a quantile or a raw moment: function(parameters, x).
        template <class Function>
        Implementation& at(const std::string& name, const std::string& spelling, Function function) {
            return method(name, spelling, [function](const Fields& fields) {
                Numbers values = fields.arrays.back();
                for (double& value : values) value = function(fields, value);
                return values;
            });
        }

        // A mean, a variance, a divergence and so on: function(parameters).
        template <class Function>
        Implementation& statistic(const std::string& name, const std::string& spelling, Function function) {
            return method(name, spelling, [function](const Fields& fields) { return Numbers(1, function(fields)); });
        }

        // make(parameters) returns an object that gives a draw when it is called with the engine.
        template <class Make>
        Implementation& sampler(const std::string& spelling, Make make) {
            return method("sample", spelling, [make, &engine = program_.engine](const Fields& fields) {
                auto distribution = make(fields);
                Numbers draws(static_cast<std::size_t>(fields.arrays.back().at(0)));
                for (double& draw : draws) draw = static_cast<double>(distribution(engine));
                return draws;
            });
        }

    private:
        friend Program;
        Program& program_;
        std::string name_, heading_, lines_;
        std::map<std::string, std::function<Numbers(const Fields&)>> answers_;
    };

    Engine engine{0};

    explicit Program(const std::string& name, const std::string& dtype = "float64")
        : greeting_("distcheck 2 " + name + " " + dtype + "\n") {}
    Program(const Program&) = delete;

    void version(const std::string& package, const std::string& version) { say("version " + package + " " + version); }

    // Any line of the greeting that is about no implementation, such as "note TEXT".
    void say(const std::string& line) { greeting_ += line + "\n"; }

    // A family of the catalog.
    Implementation& implements(const std::string& name, const std::string& family) {
        return add(name, "implements " + name + " " + family);
    }

    // A family outside it, which needs its parameters and then its support.
    Implementation& distribution(const std::string& name) { return add(name, "distribution " + name); }

    // Answers requests until stdin ends.
    int serve() {
        std::cout << greeting_;
        for (auto& [name, each] : implementations_) std::cout << each.heading_ << "\n" << each.lines_;
        std::cout << "ready" << std::endl;
        for (std::string line; std::getline(std::cin, line);) {
            std::istringstream words(line);
            std::string id, method, name;
            words >> id >> method >> name;
            Fields fields;
            for (std::string field; words >> field;) fields.arrays.push_back(decode(field));
            std::string reply = answer(method, name, fields);
            std::cout << id << " " << reply << std::endl;
        }
        return 0;
    }

private:
    std::string greeting_;
    std::map<std::string, Implementation> implementations_;

    Implementation& add(const std::string& name, const std::string& heading) {
        auto [place, is_new] = implementations_.try_emplace(name, *this, name, heading);
        if (!is_new) throw std::invalid_argument("there are two implementations named " + name);
        return place->second;
    }

    std::string answer(const std::string& method, const std::string& name, const Fields& fields) {
        try {
            if (method != "seed") return "ok " + encode(implementations_.at(name).answers_.at(method)(fields));
            engine = Engine(static_cast<std::uint32_t>(fields[0]));
            return "ok";
        } catch (const std::exception& error) {
            std::string message = std::string(error.what()).substr(0, 500);
            for (char& letter : message) letter = letter == '\n' || letter == '\r' ? ' ' : letter;
            return "error " + message;
        }
    }
};

}  // namespace distcheck

#endif
